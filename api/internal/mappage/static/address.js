// Keeps the page's state in its address, so that a link shares it and Back returns to it.

import { parsePoint } from "./geo.js";
import { linkOf, linkPoint, stateOf } from "./state.js";

/** @import {Camera} from "./stage/camera.js" */
/** @import {State} from "./state.js" */

/** Changes of one kind that follow this closely, as when a key is held, are one step of the history. */
const STEP_MILLISECONDS = 1500;
/** Browsers refuse to change the address many times a second. */
const SAVE_MILLISECONDS = 300;

export class Address {
  #camera;
  #kind = "";
  #changedAt = 0;
  #timer = 0;
  #hash = "";

  /** @param {Camera} camera */
  constructor(camera) {
    this.#camera = camera;
  }

  /** Returns the state in the address, and turns the camera to its view, if it has one. */
  read() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#kind = "";
    const link = new URLSearchParams(location.hash.slice(1));
    const state = stateOf(link);
    const centre = parsePoint(link.get("view") ?? "");
    const zoom = Number(link.get("zoom"));
    const hasView = centre !== undefined && zoom > 0;
    if (hasView) this.#camera.lookAt(centre, zoom);
    return { state, hasView, badPosition: link.has("at") && !state.at };
  }

  /** Notes a change. One of no kind, such as a look around, is no step of its own. @param {State} state @param {string} kind */
  write(state, kind = "") {
    const isStep = kind !== "" && (kind !== this.#kind || Date.now() - this.#changedAt > STEP_MILLISECONDS);
    if (isStep && this.#timer) this.#save();
    const link = linkOf(state);
    if (state.at) {
      link.set("view", linkPoint(this.#camera.centre));
      link.set("zoom", this.#camera.zoom.toFixed(2));
    }
    this.#hash = `#${link}`;
    if (isStep) history.pushState(null, "", this.#hash);
    else this.#timer ||= setTimeout(() => this.#save(), SAVE_MILLISECONDS);
    if (kind === "") return;
    this.#kind = kind;
    this.#changedAt = Date.now();
  }

  #save() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    history.replaceState(null, "", this.#hash);
  }
}
