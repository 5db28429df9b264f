// The lesser marks on the map: other sorts' results, what is sold out, the prefixes behind an answer, and a walk's trail.

import { byId, svg } from "../dom.js";
import { clamp } from "../geo.js";
import { nameOf } from "../words.js";

/** @import {Explanation, Prefix, Resource, Result, Update} from "../server/answers.js" */
/** @import {Sort} from "../state.js" */
/** @import {Camera} from "./camera.js" */

/** @param {Camera} camera @param {Prefix} prefix @param {Prefix[]} all those that are drawn with it */
function outline(camera, prefix, all) {
  const middle = camera.project({ lat: prefix.north, lon: (prefix.west + prefix.east) / 2 });
  const halfWidth = ((prefix.east - prefix.west) / 720) * camera.world;
  // A prefix may span an ocean, which is too long a line to dash.
  const [left, right] = [middle.x - halfWidth, middle.x + halfWidth].map((x) => clamp(x, -200, camera.width + 200));
  const [top, bottom] = [middle.y, camera.project({ lat: prefix.south, lon: 0 }).y].map((y) => clamp(y, -200, camera.height + 200));
  // Prefixes that share a corner would write their names over each other.
  const ownsCorner = all.find((other) => other.north === prefix.north && other.west === prefix.west) === prefix;
  const label = ownsCorner && right - left > 7 * prefix.geohash.length + 8 ? [svg("text", { x: left + 5, y: top + 13 }, prefix.geohash)] : [];
  return [svg("path", { d: `M${left} ${top}H${right}V${bottom}H${left}Z` }), ...label];
}

/** @param {Camera} camera @param {Explanation | undefined} explanation */
export function drawPrefixes(camera, explanation) {
  const { tiles, read } = explanation ?? { tiles: [], read: [] };
  const all = [...tiles, ...read];
  byId("read").replaceChildren(...read.flatMap((prefix) => outline(camera, prefix, all)));
  byId("tiles").replaceChildren(...tiles.flatMap((prefix) => outline(camera, prefix, all)));
}

/** Marks the results of the sorts that are not chosen. @param {Camera} camera @param {[Sort, Result[]][]} lists @param {string} pointed an id */
export function drawOthers(camera, lists, pointed) {
  byId("others").replaceChildren(...lists.flatMap(([sort, results], layer) => results.map(({ resource }) => {
    const { x, y } = camera.project(resource);
    // The later are smaller, so a resource on two lists shows both colours.
    return svg("circle", { cx: x, cy: y, r: resource.id === pointed ? 10 : 6.5 - 1.5 * layer, "data-sort": sort, "data-id": resource.id }, svg("title", {}, nameOf(resource)));
  })));
}

/** @param {Camera} camera @param {Resource[]} resources */
export function drawSoldOut(camera, resources) {
  byId("sold").replaceChildren(...resources.map((resource) => {
    const { x, y } = camera.project(resource);
    return svg("path", { d: `M${x - 4} ${y - 4}l8 8m0 -8l-8 8`, "data-id": resource.id }, svg("title", {}, `${nameOf(resource)}, sold out`));
  }));
}

/** Draws each position that was sent, with its safe circle. @param {Camera} camera @param {Update[]} updates */
export function drawTrail(camera, updates) {
  const pixels = updates.map((update) => camera.project(update));
  byId("trail").replaceChildren(
    svg("path", { d: pixels.map(({ x, y }, i) => `${i === 0 ? "M" : "L"}${x} ${y}`).join("") }),
    ...pixels.map(({ x, y }, i) => svg("circle", { cx: x, cy: y, r: updates[i].safe_radius_m / camera.metresPerPixel })),
  );
}
