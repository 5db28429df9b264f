// The categories, each with how many of it match in view.

import { button, byId, html, KeyedList, reveal } from "../dom.js";
import { failureOf } from "../server/failure.js";
import { bboxOf, conditionsOf, hasShape } from "../state.js";
import { formatNumber } from "../words.js";

/** @import {Box} from "../geo.js" */
/** @import {Service} from "../server/service.js" */
/** @import {State} from "../state.js" */

/** The most that the server counts, and the most that are made until someone asks for all. */
const [MOST_CATEGORIES, FIRST_CHIPS] = [1000, 30];

export class Chips {
  /** The commonest first. Absent until the server has counted, so that a chip does not claim 0 meanwhile. @type {Map<string, number> | undefined} */
  #counts;
  /** @type {string[]} */
  #chosen = [];
  #expanded = false;
  #chips;

  /** @param {(categories: string[]) => void} choose */
  constructor(choose) {
    const toggled = (/** @type {string} */ name) => (this.#chosen.includes(name) ? this.#chosen.filter((other) => other !== name) : [...this.#chosen, name]);
    this.#chips = new KeyedList(byId("chips"), (category) => {
      const count = html("small", {});
      const element = button(`${category} `, () => choose(toggled(category)), { "data-category": category });
      element.append(count);
      return { element, count };
    });
    byId("all-chips").addEventListener("click", () => {
      this.#expanded = !this.#expanded;
      this.draw(this.#chosen);
      byId("chips").scrollTo(0, 0);
    });
  }

  /** Counts the categories that are not chosen too. @param {Service} service @param {State} state @param {Box} view @param {AbortSignal} signal */
  async load(service, state, view, signal) {
    const query = { ...conditionsOf(state), category: [], bbox: hasShape(state) ? "" : bboxOf(view), by: ["category"], max_values: MOST_CATEGORIES };
    try {
      const { facets } = await service.count(query, signal);
      this.#counts = new Map(facets[0].values.map(({ value, count }) => [value, count]));
    } catch (error) {
      if (!failureOf(error).passing) this.#counts = undefined;
      throw error;
    }
  }

  /** The chosen come first, so that they are in sight. @param {string[]} chosen */
  draw(chosen) {
    const [row, all] = [byId("chips"), byId("all-chips")];
    const categories = [...new Set([...chosen, ...(this.#counts?.keys() ?? [])])];
    this.#chips.show(this.#expanded ? categories : categories.slice(0, FIRST_CHIPS)).forEach(({ element, count }, i) => {
      element.setAttribute("aria-pressed", String(chosen.includes(categories[i])));
      count.textContent = this.#counts ? formatNumber(this.#counts.get(categories[i]) ?? 0) : "";
    });
    if (chosen.length > this.#chosen.length) row.scrollTo(0, 0);
    this.#chosen = chosen;
    all.textContent = `All ${categories.length}`;
    all.setAttribute("aria-expanded", String(this.#expanded));
    reveal(all, this.#expanded || row.scrollHeight > row.clientHeight || row.scrollWidth > row.clientWidth, byId("open"));
  }
}
