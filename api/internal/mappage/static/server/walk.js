// A phone on a random walk, which sends its position only when it leaves its safe circle.

import { distance, formatDistance, step } from "../geo.js";

/** @import {Point} from "../geo.js" */
/** @import {Query, Result, Update} from "./answers.js" */
/** @import {Service} from "./service.js" */
/** @typedef {{moved: (from: Point, to: Point) => void, answered: (update: Update) => void, ended: (reason: string) => void}} Listener */

const [METRES_A_SECOND, TICK_MILLISECONDS, TRAIL_LENGTH] = [1.4, 50, 150];

export class Walk {
  /** A paused walker stands still, and keeps its stream. */
  paused = false;
  /** The latest answer to each position. @type {Update[]} */
  trail = [];

  #bearing = 360 * Math.random();
  #seconds = 1;
  #sent = 0;
  #timer = 0;
  #position;
  #stream;
  #listener;
  /** The query, until it has been sent. @type {Query | undefined} */
  #query;
  /** The number of the first position that was sent with the current query. */
  #queryNumber = 0;
  /** @type {Result[]} */
  #results = [];

  /** @param {Service} service @param {Point} position @param {Listener} listener */
  constructor(service, position, listener) {
    this.#position = position;
    this.#listener = listener;
    this.#stream = service.track({
      opened: () => (this.#timer = setInterval(() => this.#tick(), TICK_MILLISECONDS)),
      updated: (update) => this.#receive(update),
      ended: listener.ended,
    });
  }

  get position() {
    return this.#position;
  }

  /** @param {Point} position */
  jumpTo(position) {
    this.#position = position;
    this.trail = this.trail.slice(-1);
  }

  /** Sets the query, which a new walk needs at once. @param {Query} query */
  ask(query) {
    this.#query = query;
  }

  close() {
    clearInterval(this.#timer);
    this.#stream.close();
  }

  /** What the stream has saved, against a phone that sends its position each second. */
  get saving() {
    const saved = Math.max(0, Math.floor(100 * (1 - this.#sent / this.#seconds)));
    return `Sent ${this.#sent} ${this.#sent === 1 ? "position" : "positions"} in ${this.#seconds} s on foot: ${saved}% fewer than one a second.`;
  }

  get status() {
    const last = this.trail.at(-1);
    return last ? `${this.saving} The list holds within ${formatDistance(last.safe_radius_m)}.` : "Connecting…";
  }

  /** One tick is a second of the walker's. */
  #tick() {
    const last = this.trail.at(-1);
    if ((last?.position_number ?? 0) < this.#sent) return;
    if (!this.paused && last) {
      this.#seconds++;
      this.#bearing += 10 * (Math.random() - 0.5);
      const from = this.#position;
      this.#position = step(from, this.#bearing, METRES_A_SECOND);
      this.#listener.moved(from, this.#position);
    }
    if (this.#query || !last || distance(last, this.#position) > last.safe_radius_m) {
      this.#stream.send(this.#position, this.#query && { ...this.#query, lat: undefined, lon: undefined });
      this.#sent++;
      if (this.#query) this.#queryNumber = this.#sent;
      this.#query = undefined;
    }
  }

  /** @param {Update} update */
  #receive(update) {
    this.trail = [...this.trail.filter((old) => old.position_number < update.position_number).slice(-TRAIL_LENGTH), update];
    if (update.list_changed) this.#results = update.results;
    // News of an old query is no answer to a new one.
    const current = !this.#query && update.position_number >= this.#queryNumber;
    if (current) this.#listener.answered({ ...update, results: this.#results });
  }
}
