// Turns the mouse, fingers and keys into moves of the camera and of the position.

import { byId } from "../dom.js";
import { FIT_INSET, gap } from "./camera.js";

/** @import {Camera, Pixel} from "./camera.js" */
/** @import {Point} from "../geo.js" */

const CLICK_PIXELS = 5;
const [DOUBLE_CLICK_PIXELS, DOUBLE_CLICK_MILLISECONDS] = [12, 400];
const CROWD_ZOOM_LEVELS = 2;
/** @type {Record<string, Pixel | undefined>} */
const ARROWS = { ArrowLeft: { x: -20, y: 0 }, ArrowRight: { x: 20, y: 0 }, ArrowUp: { x: 0, y: -20 }, ArrowDown: { x: 0, y: 20 } };

/**
 * @typedef {object} Page
 * @property {() => Point} position
 * @property {(point: Point) => void} moveTo
 * @property {(point: Point) => boolean} addCorner returns false unless something is being drawn
 * @property {(id: string) => void} open
 * @property {() => void} looked is told when someone has chosen another view
 */

/** @param {Camera} camera @param {Page} page */
export function listenForGestures(camera, page) {
  const map = byId("map");
  /** @type {Map<number, Pixel>} */
  const pointers = new Map();
  /** @type {"click" | "marker" | "pan"} */
  let gesture = "click";
  /** What the pointer went down on. Once it is captured, its events name the map. @type {Element} */
  let pressed = map;
  let lastClick = { x: 0, y: 0, time: -Infinity };

  /** @param {MouseEvent} event */
  function pixelOf(event) {
    const { left, top } = map.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  /** @param {Pixel} from @param {Pixel} to @param {number} levels */
  function shift(from, to, levels) {
    camera.shift(from, to, levels);
    page.looked();
  }

  /** The second click of a double one would act on what the first has changed. @param {Pixel} pixel @param {number} time */
  function click(pixel, time) {
    const repeats = time - lastClick.time < DOUBLE_CLICK_MILLISECONDS && gap(pixel, lastClick) < DOUBLE_CLICK_PIXELS;
    lastClick = { ...pixel, time };
    if (repeats) return;
    if (page.addCorner(camera.unproject(pixel))) return;
    const id = pressed.closest("[data-id]")?.getAttribute("data-id");
    if (id) page.open(id);
    else if (pressed.closest(".crowd")) shift(pixel, camera.middle, CROWD_ZOOM_LEVELS);
    else page.moveTo(camera.unproject(pixel));
  }

  map.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pressed = /** @type {Element} */ (event.target);
    gesture = pointers.size > 0 ? "pan" : "click";
    pointers.set(event.pointerId, pixelOf(event));
    map.setPointerCapture(event.pointerId);
  });
  map.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!from || (gesture === "click" && gap(from, to) < CLICK_PIXELS)) return;
    pointers.set(event.pointerId, to);
    if (gesture === "click") gesture = pressed.closest("#marker") ? "marker" : "pan";
    if (gesture === "marker") return page.moveTo(camera.unproject(to));
    const pivot = [...pointers.values()].find((pixel) => pixel !== to);
    if (pivot) shift(pivot, pivot, Math.log2((1 + gap(to, pivot)) / (1 + gap(from, pivot))));
    else shift(from, to, 0);
  });
  map.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && gesture === "click") click(pixelOf(event), event.timeStamp);
  });
  map.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  map.addEventListener("wheel", (event) => {
    event.preventDefault();
    shift(pixelOf(event), pixelOf(event), -event.deltaY / 300);
  }, { passive: false });
  map.addEventListener("keydown", (event) => {
    const [arrow, at] = [ARROWS[event.key], camera.project(page.position())];
    if (event.key === "Enter") page.addCorner(page.position());
    if (!arrow || event.altKey || event.metaKey) return;
    event.preventDefault();
    const to = camera.unproject({ x: at.x + arrow.x, y: at.y + arrow.y });
    camera.follow(to, FIT_INSET);
    page.moveTo(to);
  });
  byId("zoom-in").addEventListener("click", () => shift(camera.middle, camera.middle, 1));
  byId("zoom-out").addEventListener("click", () => shift(camera.middle, camera.middle, -1));
}
