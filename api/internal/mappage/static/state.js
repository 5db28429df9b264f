// What the page shows, as it stands in the address and as the server is asked for it.

import { formatPoint, parsePoint, wrap } from "./geo.js";
import { stayOf } from "./stay.js";

/** @import {Box, Point} from "./geo.js" */
/** @import {Query} from "./server/answers.js" */
/** @typedef {"NEAREST" | "BEST" | "PERSONAL" | "CHEAPEST" | "ALONG_ROUTE"} Sort */
/**
 * @typedef {object} State
 * @property {Point} [at] the position, which is absent until the page has found the catalogue
 * @property {Sort} sort
 * @property {string[]} category
 * @property {Point[]} area the corners of a drawn area
 * @property {Point[]} route
 * @property {string} q
 * @property {string} from check-in
 * @property {string} to check-out
 * @property {string} guests
 * @property {string} filter
 * @property {string} user
 * @property {string} similar the id of the place that results are like
 * @property {string} place the id of the place whose details show
 * @property {boolean} literal whether q is matched word for word
 * @property {boolean} open
 * @property {boolean} covering whether results must deliver to the position
 * @property {boolean} couriers whether the movers and zones of the server's fences show
 * @property {boolean} compare
 * @property {boolean} inside whether tiles, prefixes and demand show
 */

/** @type {Sort[]} */
export const SORTS = ["NEAREST", "BEST", "PERSONAL", "CHEAPEST", "ALONG_ROUTE"];
export const ROUTE_BUFFER_METRES = 500;
/** Leaves most of a personal list to places that are new to the user. */
const MOST_VISITED = 3;
/** What a row shows, and the area, which comes only if it is named. */
const WITH_AREAS = ["id", "name", "category", "lat", "lon", "rating", "rating_count", "price", "attributes", "same_as", "reach_m", "area"];
/** Each of these has an input with the same id. */
export const TYPED = /** @type {const} */ (["q", "from", "to", "guests", "filter", "user"]);
export const TICKED = /** @type {const} */ (["open", "covering", "compare", "inside"]);

/** @param {URLSearchParams} link @returns {State} */
export function stateOf(link) {
  const text = (/** @type {string} */ name) => link.get(name) ?? "";
  const points = (/** @type {string} */ name) => link.getAll(name).flatMap((point) => parsePoint(point) ?? []);
  const route = points("route");
  const sort = SORTS.find((sort) => sort === text("sort") && (sort !== "ALONG_ROUTE" || route.length > 0)) ?? "NEAREST";
  return {
    at: parsePoint(text("at")), sort, category: link.getAll("category").filter(Boolean), area: points("area"), route,
    q: text("q"), from: text("from"), to: text("to"), guests: text("guests"), filter: text("filter"), user: text("user"),
    similar: text("similar"), place: text("place"),
    literal: link.has("literal"), open: link.has("open"), covering: link.has("covering"),
    couriers: link.has("couriers"), compare: link.has("compare"), inside: link.has("inside"),
  };
}

/** @param {Point} point */
export const linkPoint = (point) => formatPoint(point).replace(" ", "");

/** Undoes stateOf. @param {State} state */
export function linkOf(state) {
  const link = new URLSearchParams();
  for (const [name, value] of Object.entries(state)) {
    for (const item of [value].flat().filter(Boolean)) {
      link.append(name, typeof item === "object" ? linkPoint(item) : String(item));
    }
  }
  return link;
}

/** A shape that is drawn over the antimeridian runs on past it. @param {Point[]} points */
const wkt = (points) => points.map(({ lat, lon }) => `${points[0].lon + wrap(lon - points[0].lon)} ${lat}`).join(",");

/** @param {Box} box */
export const bboxOf = ({ west, south, east, north }) => [west, south, east, north].join(",");

/** The conditions that a list, its counts and its clusters share. @param {State} state @returns {Query} */
export function conditionsOf(state) {
  const { at, q, literal, category, filter, open, covering, area, route } = state;
  return {
    category, filter, open_now: open, ...stayOf(state),
    // How a text is read depends on the position.
    ...(q && { q, literal, ...at }),
    ...(covering && { covering, ...at }),
    ...(area.length > 0 && { polygon: `POLYGON((${wkt([...area, area[0]])}))` }),
    ...(route.length > 0 && { route: `LINESTRING(${wkt(route)})`, route_buffer_m: ROUTE_BUFFER_METRES }),
  };
}

/** @param {State} state */
export const hasShape = (state) => state.area.length + state.route.length > 0;

/** Whether the list is of what is in view. @param {State} state */
export const followsView = (state) => state.sort === "CHEAPEST" && !state.similar && !hasShape(state);

/** The conditions of one list. @param {State} state @param {Sort} sort @param {Box} view @returns {Query} */
export function scopeOf(state, sort, view) {
  if (sort !== "CHEAPEST" || state.similar) return conditionsOf(state);
  // OR binds tighter than AND, so the filter needs no brackets.
  const filter = ["price:*", state.filter.trim()].filter(Boolean).join(" AND ");
  return { ...conditionsOf(state), filter, bbox: hasShape(state) ? "" : bboxOf(view) };
}

/** The query of one list. Similar places are those around the place itself. @param {State} state @param {Sort} sort @param {Box} view @returns {Query} */
export function queryOf(state, sort, view) {
  const scope = { ...scopeOf(state, sort, view), highlight: state.q !== "", fields: state.covering ? WITH_AREAS : [] };
  if (state.similar) return { ...scope, similar_to: state.similar };
  const placed = { ...scope, ...state.at };
  if (sort === "CHEAPEST") return { ...placed, order_by: "price" };
  if (sort === "PERSONAL") return { ...placed, sort, user_id: state.user.trim(), max_visited: MOST_VISITED };
  return { ...placed, sort };
}
