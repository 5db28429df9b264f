// Selling out and restocking, and what the server says is sold out.

import { button, byId, html, KeyedList, reveal, setText } from "../dom.js";
import { failureOf, FORBIDDEN, ifRefused } from "../server/failure.js";
import { bboxOf } from "../state.js";
import { formatNumber, nameOf } from "../words.js";

/** @import {Box} from "../geo.js" */
/** @import {Resource} from "../server/answers.js" */
/** @import {Service} from "../server/service.js" */
/** @typedef {{open: (id: string) => void, wrote: () => void}} Page */

const MOST_LISTED = 50;

export class Stock {
  /** In view, from its middle outward. @type {Resource[]} */
  soldOut = [];

  #total = 0;
  /** The place whose details show. @type {Resource | undefined} */
  #place;
  /** A write takes two presses, on two buttons. @type {"idle" | "asking" | "writing"} */
  #step = "idle";
  #problem = "";
  /** Tells the page's other tabs of a write, so that they ask the server again. */
  #tabs = new BroadcastChannel("writes");
  #service;
  #page;
  #rows;

  /** @param {Service} service @param {Page} page */
  constructor(service, page) {
    this.#service = service;
    this.#page = page;
    this.#tabs.onmessage = page.wrote;
    this.#rows = new KeyedList(byId("sold-out-places"), (id) => {
      const opener = button("", () => page.open(id), { "data-id": id });
      return { element: html("li", {}, opener), opener };
    });
    byId("sell").addEventListener("click", () => this.#step === "idle" && this.#go("asking"));
    byId("keep").addEventListener("click", () => this.#step === "asking" && this.#go("idle"));
    byId("confirm").addEventListener("click", () => this.#step === "asking" && this.#write());
  }

  /** A key that may not restock is not told. @param {Box} view @param {AbortSignal} signal */
  async load(view, signal) {
    const answer = await this.#service.soldOut({ bbox: bboxOf(view), k: MOST_LISTED }, signal).catch(ifRefused({ resources: [], total: 0 }));
    this.soldOut = answer.resources;
    this.#total = answer.total;
  }

  /** @param {"idle" | "asking" | "writing"} step */
  #go(step, problem = "") {
    this.#step = step;
    this.#problem = problem;
    this.draw(this.#place);
  }

  /** A write that fails is never sent again unasked. */
  async #write() {
    const place = this.#place;
    if (!place) return;
    const available = !place.available;
    let problem = "";
    this.#go("writing");
    try {
      await this.#service.setAvailability(place.id, available);
      place.available = available;
    } catch (error) {
      const { status, message, passing } = failureOf(error);
      const reason = status === FORBIDDEN ? "That takes a writer or an admin key." : message;
      problem = `${nameOf(place)} ${passing ? "may not have been" : "was not"} ${available ? "restocked" : "sold out"}. ${reason}`;
    }
    this.#go("idle", problem);
    this.#page.wrote();
    this.#tabs.postMessage("wrote");
  }

  /** @param {Resource | undefined} place the one whose details show */
  draw(place) {
    // A question is about one change to one place, and lapses if either is now another.
    const changed = place?.id !== this.#place?.id || place?.available !== this.#place?.available;
    if (changed && this.#step === "asking") this.#step = "idle";
    if (changed) this.#problem = "";
    this.#place = place;
    const available = place?.available ?? true;
    const consequence = available ? "No search will find it, for anyone, until it is restocked." : "Everyone will find it again.";
    byId("sold-badge").hidden = available;
    setText(byId("sell"), available ? "Sell out…" : "Restock…");
    setText(byId("confirm"), available ? "Yes, sell out" : "Yes, restock");
    setText(byId("stock-note"), this.#step === "idle" ? this.#problem : consequence);
    byId("stock-note").classList.toggle("problem", this.#problem !== "");
    reveal(byId("question"), this.#step !== "idle", byId("sell"));

    byId("sold-out").hidden = this.#total === 0;
    byId("sold-out-total").textContent = `${formatNumber(this.#total)} sold out in view`;
    this.#rows.show(this.soldOut.map(({ id }) => id)).forEach(({ opener }, i) => setText(opener, nameOf(this.soldOut[i])));
  }
}
