// The numbered pins of a list, and the rings around the places that it is about.

import { byId, svg } from "../dom.js";
import { nameOf } from "../words.js";

/** @import {Resource, Result} from "../server/answers.js" */
/** @import {Sort} from "../state.js" */
/** @import {Camera, Pixel} from "./camera.js" */
/** @import {Labels} from "./labels.js" */

const [PIN_RADIUS, RING_RADIUS, DIRECTIONS] = [11, 8, 12];
/** Where a pin may stand, from its own place outward. */
const OFFSETS = [{ x: 0, y: 0 }, ...[0.5, 1, 2, 3, 4].flatMap((radii) => Array.from({ length: DIRECTIONS }, (_, i) => ({
  x: radii * PIN_RADIUS * Math.sin((2 * Math.PI * i) / DIRECTIONS),
  y: radii * PIN_RADIUS * Math.cos((2 * Math.PI * i) / DIRECTIONS),
})))];

/** Takes the first free place at or beside a pin's own. @param {Pixel} own @param {Labels} labels */
function stand({ x, y }, labels) {
  const free = OFFSETS.map((offset) => ({ x: x + offset.x, y: y + offset.y })).find((at) => labels.isFree(at, PIN_RADIUS - 1));
  if (free) labels.take(free, PIN_RADIUS - 1);
  return free;
}

/**
 * A pin that has no room is left out, since it would hide another or a count.
 * @param {Camera} camera @param {Labels} labels @param {{sort: Sort, results: Result[]}} list @param {string} pointed an id
 */
export function drawPins(camera, labels, { sort, results }, pointed) {
  const pixels = results.map(({ resource }) => (camera.shows(resource, -PIN_RADIUS) ? stand(camera.project(resource), labels) : undefined));
  byId("pins").replaceChildren(...results.flatMap(({ resource }, i) => {
    const at = pixels[i];
    if (!at) return [];
    return svg("g", { class: resource.id === pointed ? "pin pointed" : "pin", "data-sort": sort, "data-id": resource.id },
      svg("title", {}, nameOf(resource)),
      svg("circle", { cx: at.x, cy: at.y, r: PIN_RADIUS }),
      svg("text", { class: "number", x: at.x, y: at.y + 4 }, `${i + 1}`),
      ...labels.beside(nameOf(resource), at, PIN_RADIUS));
  }));
}

/** @param {Camera} camera @param {Labels} labels @param {Resource[]} places */
export function drawRings(camera, labels, places) {
  byId("rings").replaceChildren(...places.map((place) => {
    const at = camera.project(place);
    labels.take(at, RING_RADIUS);
    return svg("g", { "data-id": place.id }, svg("circle", { cx: at.x, cy: at.y, r: RING_RADIUS }), ...labels.beside(nameOf(place), at, RING_RADIUS));
  }));
}
