// An area or a route that someone draws on the map.

import { byId, reveal, svg } from "../dom.js";
import { ROUTE_BUFFER_METRES } from "../state.js";
import { gap } from "./camera.js";

/** @import {Point} from "../geo.js" */
/** @import {State} from "../state.js" */
/** @import {Camera} from "./camera.js" */
/** @typedef {"area" | "route"} Kind */
/** @typedef {{state: () => State, change: (changes: Partial<State>) => void, drew: () => void}} Page */

/** @type {Kind[]} */
const KINDS = ["area", "route"];
const LEAST_CORNERS = { area: 3, route: 2 };
/** A click this near to a corner means that corner. It is less than one step of the arrow keys. */
const SAME_CORNER_PIXELS = 16;

export class Sketch {
  /** What is being drawn. @type {Kind | undefined} */
  #kind;
  /** @type {Point[]} */
  #corners = [];
  #camera;
  #page;

  /** @param {Camera} camera @param {Page} page */
  constructor(camera, page) {
    this.#camera = camera;
    this.#page = page;
    for (const kind of KINDS) byId(`draw-${kind}`).addEventListener("click", () => this.#startOrClear(kind));
    byId("done").addEventListener("click", () => this.#finish());
    byId("undo").addEventListener("click", () => this.#undo());
    byId("cancel").addEventListener("click", () => this.#begin(undefined));
    addEventListener("keydown", (event) => {
      if (!this.#kind || event.target instanceof HTMLInputElement) return;
      if (event.key === "Escape") this.#begin(undefined);
      if (event.key === "Backspace" || (event.key === "z" && (event.ctrlKey || event.metaKey))) this.#undo();
    });
  }

  get drawing() {
    return this.#kind !== undefined;
  }

  get #complete() {
    return this.#kind !== undefined && this.#corners.length >= LEAST_CORNERS[this.#kind];
  }

  get hint() {
    if (!this.#kind) return "";
    if (!this.#complete) return `Click ${LEAST_CORNERS[this.#kind]} or more corners of the ${this.#kind}, or move with the arrow keys and press Enter.`;
    return this.#kind === "area" ? "Add more corners, or click the first to finish." : "Add more corners, or press Done.";
  }

  /** Returns false unless something is being drawn. @param {Point} corner */
  add(corner) {
    if (!this.#kind) return false;
    const isAt = (/** @type {Point | undefined} */ other) => other && gap(this.#camera.project(other), this.#camera.project(corner)) < SAME_CORNER_PIXELS;
    if (this.#kind === "area" && isAt(this.#corners[0])) this.#finish();
    else if (!isAt(this.#corners.at(-1))) this.#corners.push(corner);
    this.#page.drew();
    return true;
  }

  /** @param {Kind} kind */
  #startOrClear(kind) {
    if (this.#page.state()[kind].length > 0) this.#commit(kind, []);
    else this.#begin(kind);
  }

  /** @param {Kind | undefined} kind */
  #begin(kind) {
    const opener = byId(`draw-${this.#kind ?? kind}`);
    this.#kind = kind;
    this.#corners = [];
    byId(kind ? "drawing" : "tools").hidden = false;
    reveal(byId(kind ? "tools" : "drawing"), false, kind ? byId("map") : opener);
    this.#page.drew();
  }

  #undo() {
    this.#corners.pop();
    this.#page.drew();
  }

  #finish() {
    const [kind, corners] = [this.#kind, this.#corners];
    if (!kind || !this.#complete) return;
    this.#begin(undefined);
    this.#commit(kind, corners);
  }

  /** @param {Kind} kind @param {Point[]} corners */
  #commit(kind, corners) {
    const { sort } = this.#page.state();
    if (kind === "area") this.#page.change({ area: corners });
    else if (corners.length > 0) this.#page.change({ route: corners, sort: "ALONG_ROUTE" });
    else this.#page.change({ route: [], sort: sort === "ALONG_ROUTE" ? "NEAREST" : sort });
  }

  draw() {
    const [camera, state] = [this.#camera, this.#page.state()];
    byId("done").setAttribute("aria-disabled", String(!this.#complete));
    byId("undo").setAttribute("aria-disabled", String(this.#corners.length === 0));
    byId("sketch").replaceChildren(...KINDS.flatMap((kind) => {
      byId(`draw-${kind}`).textContent = `${state[kind].length > 0 ? "Clear" : "Draw"} ${kind}`;
      const corners = this.#kind === kind ? this.#corners : state[kind];
      if (corners.length === 0) return [];
      const pixels = corners.map((corner) => camera.project(corner, corners[0].lon));
      const d = `M${pixels.map(({ x, y }) => `${x} ${y}`).join("L")}${kind === "area" ? "Z" : ""}`;
      const buffer = svg("path", { class: "buffer", d, "stroke-width": (2 * ROUTE_BUFFER_METRES) / camera.metresPerPixel });
      return [...(kind === "route" ? [buffer] : []), svg("path", { class: kind, d }), ...pixels.map(({ x, y }) => svg("circle", { cx: x, cy: y, r: 3.5 }))];
    }));
  }
}
