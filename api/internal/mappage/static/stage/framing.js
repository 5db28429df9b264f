// Decides when new results move the map. A view that someone has chosen stays until they ask for another.

import { distance } from "../geo.js";
import { FIT_INSET } from "./camera.js";

/** @import {Point} from "../geo.js" */
/** @import {Camera} from "./camera.js" */

/** A view is kept if it is no more than this many levels wider than its results need. */
const SLACK_LEVELS = 1.5;
const ONE_TOWN_METRES = 50_000;

/** A name may be found all over the world, and only the first place is meant. @param {Point[]} points */
export const nearTheFirst = (points) => points.filter((point) => distance(points[0], point) < ONE_TOWN_METRES);

export class Framing {
  /** What to do about the next results. @type {"stay" | "reveal" | "fit"} */
  #next = "stay";
  #chosen = false;
  #camera;

  /** @param {Camera} camera */
  constructor(camera) {
    this.#camera = camera;
  }

  /** Keeps the view from now on. */
  hold() {
    this.#chosen = true;
    this.#next = "stay";
  }

  /** @param {"stay" | "reveal" | "fit"} next */
  expect(next) {
    this.#next = next === "reveal" && this.#chosen ? "stay" : next;
  }

  /** @param {Point[]} points at least one */
  fit(points) {
    const { centre, zoom } = this.#camera.around(points);
    this.#camera.lookAt(centre, zoom);
    this.#chosen = false;
  }

  /** Does what was expected with some new results, and returns whether the map moved. @param {Point[]} points */
  settle(points) {
    const [camera, next] = [this.#camera, this.#next];
    this.#next = "stay";
    if (next === "stay" || points.length === 0) return false;
    const suits = points.every((point) => camera.shows(point, FIT_INSET / 2)) && camera.around(points).zoom < camera.zoom + SLACK_LEVELS;
    if (next === "reveal" && suits) return false;
    this.fit(points);
    return true;
  }
}
