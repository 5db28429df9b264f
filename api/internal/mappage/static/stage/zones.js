// The areas that places cover: a delivery zone, or a reach.

import { byId, svg } from "../dom.js";

/** @import {Point} from "../geo.js" */
/** @import {Resource} from "../server/answers.js" */
/** @import {Camera} from "./camera.js" */

/** An area is parsed once, however often it is drawn. @type {WeakMap<Resource, Point[][]>} */
const parsed = new WeakMap();

/** @param {Resource} place */
function ringsOf(place) {
  let rings = parsed.get(place);
  if (!rings) {
    const { type, coordinates } = JSON.parse(place.area ?? "");
    const pairs = /** @type {number[][][]} */ (type === "Polygon" ? coordinates : coordinates.flat());
    rings = pairs.map((ring) => ring.map(([lon, lat]) => ({ lat, lon })));
    parsed.set(place, rings);
  }
  return rings;
}

/** @param {Camera} camera @param {Point[]} ring */
const outline = (camera, ring) => `M${ring.map((point) => camera.project(point, ring[0].lon)).map(({ x, y }) => `${x} ${y}`).join("L")}Z`;

/** @param {Camera} camera @param {string} layer @param {Resource[]} places @param {string} pointed an id */
export function drawZones(camera, layer, places, pointed = "") {
  byId(layer).replaceChildren(...places.flatMap((place) => {
    const attributes = { "data-zone": place.id, class: place.id === pointed ? "pointed" : "" };
    if (place.area) return svg("path", { ...attributes, d: ringsOf(place).map((ring) => outline(camera, ring)).join("") });
    const { x, y } = camera.project(place);
    return place.reach_m ? svg("circle", { ...attributes, cx: x, cy: y, r: place.reach_m / camera.metresPerPixel }) : [];
  }));
}
