// Selling out and restocking. A place that is sold out is in no answer, so the browser remembers which it has sold.

import { button, byId, html, KeyedList } from "./dom.js";
import { nameOf } from "./marks.js";
import { failureOf, FORBIDDEN } from "./service.js";

/** @import {Point} from "./geo.js" */
/** @import {Service} from "./service.js" */
/** @typedef {Point & {id: string, name: string}} Place */

const STORAGE_KEY = "lbs-sold-out";

export class Stock {
  /** The latest first. @type {Place[]} */
  soldOut = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "[]");

  /** Whether a write is on its way. */
  writing = false;

  #service;
  #rows;

  /** @param {Service} service @param {(id: string) => void} open */
  constructor(service, open) {
    this.#service = service;
    this.#rows = new KeyedList(byId("sold-out"), (id) => {
      const opener = button("", () => open(id), { "data-id": id });
      return { element: html("li", {}, opener), opener };
    });
  }

  /** Returns why it failed, if it did. @param {Place} place @param {boolean} available */
  async set(place, available) {
    this.writing = true;
    try {
      await this.#service.setAvailability(place.id, available);
    } catch (error) {
      const { status, message } = failureOf(error);
      const reason = status === FORBIDDEN ? "That takes a writer or an admin key." : message;
      return `Cannot ${available ? "restock" : "sell out"} ${nameOf(place)}. ${reason}`;
    } finally {
      this.writing = false;
    }
    this.note(place, available);
    return "";
  }

  /** Records what is now known of a place. @param {Place} place @param {boolean} available */
  note({ id, name, lat, lon }, available) {
    this.soldOut = this.soldOut.filter((other) => other.id !== id);
    if (!available) this.soldOut.unshift({ id, name, lat, lon });
    localStorage.setItem(STORAGE_KEY, JSON.stringify(this.soldOut));
  }

  draw() {
    this.#rows.show(this.soldOut.map(({ id }) => id)).forEach(({ opener }, i) => {
      opener.textContent = `${nameOf(this.soldOut[i])} is sold out`;
    });
  }
}
