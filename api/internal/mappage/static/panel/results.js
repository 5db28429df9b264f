// The lists, with how their query was understood and how many match it.

import { byId, reveal, setText } from "../dom.js";
import { distance } from "../geo.js";
import { ifRefused } from "../server/failure.js";
import { queryOf, scopeOf, SORTS } from "../state.js";
import { dotted, nameOf } from "../words.js";
import { List } from "./list.js";

/** @import {Box, Point} from "../geo.js" */
/** @import {Explanation, Resource, Understood} from "../server/answers.js" */
/** @import {Service} from "../server/service.js" */
/** @import {State} from "../state.js" */
/** @import {Actions} from "./list.js" */

const COMPARED = ["NEAREST", "BEST", "PERSONAL"];
const COUNTRIES = new Intl.DisplayNames("en", { type: "region" });

/** @param {Understood} understood */
function readingOf({ kinds, brand, near, country, open_now: open, ignored }) {
  return dotted([
    brand && `the brand ${brand}`,
    kinds.map((kind) => kind.replaceAll("_", " ")).join(" or "),
    near && `near ${nameOf(near)}`,
    country && `in ${COUNTRIES.of(country)}`,
    open && "open now",
    ignored.length > 0 && `without “${ignored.join(" ")}”`,
  ]);
}

/** @param {Explanation} explanation */
function workOf({ proven, tiles, read, examined, store_rounds: rounds }) {
  const where = tiles.length > 0 ? ` of tile ${tiles.map((tile) => tile.geohash).join(", ")}` : "";
  return `${proven ? "Proven from" : "Searched beyond"} the shortlist${where} · prefixes read: ${read.length} · examined: ${examined} · store round trips: ${rounds}`;
}

export class Results {
  /** While a walk's stream keeps the chosen list, nothing else is shown or asked for. */
  tracked = false;

  /** The place that the results are like. @type {Resource | undefined} */
  #model;
  /** How many match some conditions. @type {{scope: string, total?: number}} */
  #counted = { scope: "" };
  #recount = false;
  #lists;
  #state;

  /** @param {() => State} state @param {Actions} actions */
  constructor(state, actions) {
    this.#state = state;
    this.#lists = SORTS.map((sort) => new List(sort, actions));
    byId("lists").append(...this.#lists.map((list) => list.element));
  }

  get chosen() {
    return this.#lists[SORTS.indexOf(this.#state().sort)];
  }

  get shown() {
    const { compare, similar } = this.#state();
    const comparing = compare && !similar && !this.tracked;
    return this.#lists.filter((list) => list === this.chosen || (comparing && COMPARED.includes(list.sort)));
  }

  /** The place that stands in for the position, if one does. */
  get anchor() {
    return this.#model ?? this.chosen.understood?.near ?? undefined;
  }

  get #places() {
    return this.shown.flatMap((list) => list.results.map((result) => result.resource));
  }

  /** The results whose areas are drawn. */
  get delivering() {
    return this.#state().covering ? this.#places : [];
  }

  /** Returns all that a view of the results should hold, the first result first. @param {Point} position */
  extent(position) {
    const { area, route } = this.#state();
    return [...this.#places, this.anchor ?? position, ...area, ...route];
  }

  /** @param {Service} service @param {Box} view @param {AbortSignal} signal */
  async search(service, view, signal) {
    const state = this.#state();
    if (this.#model?.id !== state.similar) this.#model = undefined;
    if (this.tracked) return;
    const searches = this.shown.map((list) => list.search(service, { ...queryOf(state, list.sort, view), explain: state.inside }, signal));
    const [model] = await Promise.all([state.similar ? service.resource(state.similar, signal) : undefined, ...searches]);
    this.#model = model ?? undefined;
  }

  /** Makes the next count ask again, as after a write. */
  forgetCount() {
    this.#recount = true;
  }

  /** A count may read far more than a list, so it is asked only for new conditions. @param {Service} service @param {Box} view @param {AbortSignal} signal */
  async count(service, view, signal) {
    const state = this.#state();
    const query = scopeOf(state, state.sort, view);
    const scope = JSON.stringify(query);
    if (scope !== this.#counted.scope) this.#counted = { scope: "" };
    else if (!this.#recount) return;
    const answer = await service.count(query, signal).catch(ifRefused(undefined));
    this.#counted = { scope, total: answer?.total };
    this.#recount = false;
  }

  /** @param {Point} position */
  draw(position) {
    const [state, { chosen, shown }] = [this.#state(), this];
    // Inside its circle a phone keeps the set, and puts it in order itself.
    if (this.tracked && state.sort === "NEAREST" && !state.q && state.route.length === 0) {
      chosen.results.sort((a, b) => distance(position, a.resource) - distance(position, b.resource));
    }
    const likeModel = this.#model ? `Similar to ${nameOf(this.#model)}` : "Similar places";
    for (const list of this.#lists) {
      list.element.hidden = !shown.includes(list);
      const total = (list.sort === "CHEAPEST") === (chosen.sort === "CHEAPEST") ? this.#counted.total : undefined;
      list.draw(state, this.anchor ?? position, state.similar ? { title: likeModel } : { total });
    }
    byId("lists").classList.toggle("tracked", this.tracked);
    byId("work").textContent = chosen.explanation ? workOf(chosen.explanation) : "";
    this.#drawReading(state, chosen.understood ? readingOf(chosen.understood) : "");
  }

  /** @param {State} state @param {string} reading */
  #drawReading({ q, literal }, reading) {
    setText(byId("understood"), literal ? "Matching the exact words" : `Read as: ${reading}`);
    setText(byId("literal"), literal ? "Understand them" : "Exact words");
    reveal(byId("reading"), q !== "" && (literal || reading !== ""), byId("q"));
  }
}
