// Shares out the map's surface, so that no mark or name hides another. What asks first is served first.

import { svg } from "../dom.js";

/** @import {Camera, Pixel} from "./camera.js" */
/** @typedef {{left: number, right: number, top: number, bottom: number}} Rectangle */

const [LINE_HEIGHT, MOST_LETTERS, NAME_GAP] = [16, 18, 4];
const [NARROW_LETTER, WIDE_LETTER, FIRST_WIDE_LETTER] = [6.8, 12, "\u2e80"];

/** @param {Pixel} centre @param {number} halfWidth @param {number} halfHeight @returns {Rectangle} */
const around = ({ x, y }, halfWidth, halfHeight) => ({ left: x - halfWidth, right: x + halfWidth, top: y - halfHeight, bottom: y + halfHeight });

/** @param {string} name */
function shorten(name) {
  const letters = [...name];
  const shown = letters.length > MOST_LETTERS ? [...letters.slice(0, MOST_LETTERS), "…"] : letters;
  return { text: shown.join(""), width: shown.reduce((sum, letter) => sum + (letter > FIRST_WIDE_LETTER ? WIDE_LETTER : NARROW_LETTER), 0) };
}

export class Labels {
  /** @type {Rectangle[]} */
  #taken = [];
  #camera;

  /** @param {Camera} camera */
  constructor(camera) {
    this.#camera = camera;
  }

  /** @param {Pixel} centre @param {number} radius */
  take(centre, radius) {
    this.#taken.push(around(centre, radius, radius));
  }

  /** @param {Pixel} centre @param {number} halfWidth */
  isFree(centre, halfWidth, halfHeight = halfWidth) {
    const { left, right, top, bottom } = around(centre, halfWidth, halfHeight);
    return this.#taken.every((other) => left >= other.right || right <= other.left || top >= other.bottom || bottom <= other.top);
  }

  /** Sets a name on a free side of its mark. One that has none is left out. @param {string} name @param {Pixel} mark @param {number} radius */
  beside(name, { x, y }, radius) {
    const { text, width } = shorten(name);
    const reach = radius + NAME_GAP;
    const centre = this.#place(width, [{ x: x + reach + width / 2, y }, { x: x - reach - width / 2, y }]);
    if (!centre) return [];
    const side = centre.x > x ? { x: x + reach, "text-anchor": "start" } : { x: x - reach, "text-anchor": "end" };
    return [svg("text", { class: "name", y: y + 4, ...side }, text)];
  }

  /** Centres a name on the first of some points that is free. @param {string} name @param {Pixel[]} centres */
  over(name, centres) {
    const { text, width } = shorten(name);
    const centre = this.#place(width, centres);
    return centre ? [svg("text", { class: "name", x: centre.x, y: centre.y + 4, "text-anchor": "middle" }, text)] : [];
  }

  /** @param {number} width @param {Pixel[]} centres */
  #place(width, centres) {
    const [halfWidth, halfHeight] = [width / 2, LINE_HEIGHT / 2];
    const fits = (/** @type {Pixel} */ { x, y }) => x >= halfWidth && x <= this.#camera.width - halfWidth && y >= halfHeight && y <= this.#camera.height - halfHeight;
    const centre = centres.find((centre) => fits(centre) && this.isFree(centre, halfWidth, halfHeight));
    if (centre) this.#taken.push(around(centre, halfWidth, halfHeight));
    return centre;
  }
}
