// One order's column of results.

import { button, html, KeyedList, reveal } from "../dom.js";
import { ifForbidden } from "../server/failure.js";
import { hasShape } from "../state.js";
import { formatNumber } from "../words.js";
import { Row } from "./row.js";

/** @import {Point} from "../geo.js" */
/** @import {Answer, Explanation, Query, Result, Understood} from "../server/answers.js" */
/** @import {Service} from "../server/service.js" */
/** @import {Sort, State} from "../state.js" */
/** @typedef {import("./row.js").Actions & {lengthened: () => void}} Actions */

const TITLES = { NEAREST: "Nearest", BEST: "Best", PERSONAL: "For you", CHEAPEST: "Cheapest", ALONG_ROUTE: "En route" };
const [PAGE, LONGEST] = [10, 1000];

/** @param {Sort} sort @param {State} state */
function subtitleOf(sort, state) {
  return {
    NEAREST: "by distance",
    BEST: "by quality and distance",
    PERSONAL: `as ${state.user.trim() || "a stranger"}`,
    CHEAPEST: `with a price, ${hasShape(state) ? "in what you drew" : "in view"}`,
    ALONG_ROUTE: "as you meet them",
  }[sort];
}

export class List {
  /** @type {Result[]} */
  results = [];
  /** @type {Explanation | undefined} */
  explanation;
  /** @type {Understood | undefined} */
  understood;
  /** What the results answer. @type {Query} */
  query = {};

  /** A longer list is asked for whole, so that its pages are all of one moment. */
  #length = PAGE;
  #lengthOf = "";
  #hasMore = false;
  /** Says why there are no results, or what is odd about them. */
  #remark = html("p", { class: "remark" });
  #title = html("span", {});
  #subtitle = html("small", {});
  #tally = html("small", { class: "tally" });
  #items = html("ol", {});
  #more;
  #rows;

  /** @param {Sort} sort @param {Actions} actions */
  constructor(sort, actions) {
    this.sort = sort;
    this.#more = button("Show more", () => {
      this.#length = Math.min(this.results.length + PAGE, LONGEST);
      actions.lengthened();
    }, { class: "show-more" });
    const heading = html("h2", {}, this.#title, " ", this.#subtitle, " ", this.#tally);
    this.element = html("div", { class: "list", "data-sort": sort }, heading, this.#remark, this.#items, this.#more);
    this.#rows = new KeyedList(this.#items, (id) => new Row(id, actions));
  }

  /** @param {Service} service @param {Query} query @param {AbortSignal} signal */
  async search(service, query, signal) {
    if (JSON.stringify(query) !== this.#lengthOf) this.#length = PAGE;
    this.#lengthOf = JSON.stringify(query);
    const asked = { ...query, k: this.#length };
    const asStranger = { ...asked, user_id: "" };
    try {
      const own = await service.nearby(asked, signal).catch(ifForbidden(undefined));
      this.take(own ?? await service.nearby(asStranger, signal), own ? asked : asStranger);
      if (!own) this.#remark.textContent = "This key cannot search as someone else, so these are a stranger's results.";
    } catch (error) {
      if (!signal.aborted) this.clear();
      throw error;
    }
  }

  /** @param {Answer} answer @param {Query} query */
  take(answer, query) {
    this.query = query;
    this.results = answer.results;
    this.explanation = answer.explanation;
    this.understood = answer.understood;
    this.#hasMore = Boolean(answer.next_page_token);
    this.#remark.textContent = answer.results.length === 0 ? "Nothing matches." : "";
    if (answer.stale) this.#remark.textContent = "The store is away, so recent changes may not show.";
  }

  /** Takes the old results away, lest they pass for the new answer. */
  clear() {
    this.take({ results: [], stale: false }, {});
    this.#remark.textContent = "";
  }

  /** @param {State} state @param {Point} from where distances are from @param {{title?: string, total?: number}} heading */
  draw(state, from, { title, total }) {
    const length = this.results.length;
    this.#title.textContent = title ?? TITLES[this.sort];
    this.#subtitle.textContent = title ? "" : subtitleOf(this.sort, state);
    const all = this.#hasMore ? total : length;
    this.#tally.textContent = length > 0 && all && all >= length ? `${formatNumber(length)} of ${formatNumber(all)}` : "";
    this.element.classList.toggle("chosen", this.sort === state.sort);
    const rows = this.#rows.show(this.results.map(({ resource }) => resource.id));
    rows.forEach((row, i) => row.draw(this.results[i], i + 1, from));
    reveal(this.#more, this.#hasMore && length < LONGEST, this.#items.querySelector("li:last-child button") ?? this.element);
  }
}
