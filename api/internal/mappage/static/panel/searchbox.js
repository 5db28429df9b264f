// The search box, with its suggestions.

import { byId, html, input } from "../dom.js";
import { formatDistance } from "../geo.js";
import { ifRefused } from "../server/failure.js";
import { dotted } from "../words.js";

/** @import {Resource, Suggestion} from "../server/answers.js" */
/** @import {Service} from "../server/service.js" */
/** @import {State} from "../state.js" */
/** @typedef {{typed: (q: string) => void, submitted: (q: string, place?: Resource) => void}} Page */

const MOST_SUGGESTIONS = 5;
/** Safari ends a composition before the key that ended it, and marks that key only by this code. */
const COMPOSING_KEY = 229;

/** @param {Suggestion} suggestion */
function noteOn({ kind, resource, distance_m: metres }) {
  if (kind !== "PLACE") return kind === "BRAND" ? "brand" : "kind of place";
  return dotted([resource?.category, metres !== undefined && formatDistance(metres)]);
}

export class SearchBox {
  /** @type {Suggestion[]} */
  #suggestions = [];
  /** The one that the arrow keys have reached, or -1. */
  #active = -1;
  /** False once someone has stopped typing, so that a late answer opens nothing. */
  #typing = false;
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    const box = input("q");
    box.addEventListener("input", () => {
      this.#typing = true;
      this.#active = -1;
      page.typed(box.value);
    });
    box.addEventListener("keydown", (event) => this.#press(event));
    box.addEventListener("blur", () => this.#close());
    // The box keeps the focus, or the list would close before the click.
    byId("suggestions").addEventListener("mousedown", (event) => event.preventDefault());
  }

  /** @param {Service} service @param {State} state @param {AbortSignal} signal */
  async suggest(service, { q, at }, signal) {
    const query = { q, ...at, k: MOST_SUGGESTIONS };
    const answer = this.#typing && q.trim() ? await service.suggest(query, signal).catch(ifRefused(undefined)) : undefined;
    // The list keeps still under the arrow keys, so that Enter takes what was chosen.
    if (this.#active >= 0) return;
    this.#suggestions = this.#typing ? (answer?.suggestions ?? []) : [];
    this.#draw();
  }

  /** While an input method composes, the keys are its own. @param {KeyboardEvent} event */
  #press(event) {
    if (event.isComposing || event.keyCode === COMPOSING_KEY) return;
    const stops = this.#suggestions.length + 1;
    if (event.key === "Enter") this.#submit(this.#suggestions[this.#active]);
    else if (stops === 1) return;
    else if (event.key === "Escape") this.#close();
    else if (event.key === "ArrowDown") this.#active = ((this.#active + 2) % stops) - 1;
    else if (event.key === "ArrowUp") this.#active = ((this.#active + stops) % stops) - 1;
    else return;
    event.preventDefault();
    this.#draw();
  }

  /** @param {Suggestion | undefined} suggestion */
  #submit(suggestion) {
    if (suggestion) input("q").value = suggestion.text;
    this.#close();
    this.#page.submitted(input("q").value, suggestion?.resource);
  }

  #close() {
    this.#typing = false;
    this.#suggestions = [];
    this.#active = -1;
    this.#draw();
  }

  #draw() {
    byId("suggestions").replaceChildren(...this.#suggestions.map((suggestion, i) => {
      const attributes = { id: `suggestion-${i}`, role: "option", "aria-selected": String(i === this.#active), "data-kind": suggestion.kind };
      const option = html("li", attributes, html("span", {}, suggestion.text), " ", html("small", {}, noteOn(suggestion)));
      option.addEventListener("click", () => this.#submit(suggestion));
      return option;
    }));
    byId("suggestions").hidden = this.#suggestions.length === 0;
    byId("q").setAttribute("aria-expanded", String(this.#suggestions.length > 0));
    byId("q").setAttribute("aria-activedescendant", this.#active < 0 ? "" : `suggestion-${this.#active}`);
  }
}
