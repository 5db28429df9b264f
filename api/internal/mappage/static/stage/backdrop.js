// What lies under the results: a base map or else the built-in geography, and demand.

import { byId, html, svg } from "../dom.js";
import { clamp, formatDistance } from "../geo.js";
import { ifRefused } from "../server/failure.js";
import { southing } from "./camera.js";
import { Geography } from "./geography.js";

/** @import {Demand} from "../server/answers.js" */
/** @import {Service} from "../server/service.js" */
/** @import {Camera} from "./camera.js" */

const [HEAT_LEVELS, MAX_TILE_ZOOM] = [12, 19];
/** From here on there is often no coast in view, and faint lines show that the map moves. */
const GRATICULE_ZOOM = 11;
const [COARSEST_H3, FINEST_H3, FINEST_H3_METRES] = [3, 8, 1000];

/** Returns the greatest of 1, 2 and 5 times a power of ten that does not exceed a number. @param {number} most */
function roundDown(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([5, 2].find((digit) => digit * power <= most) ?? 1);
}

export class Backdrop {
  baseMap = "";
  geography = new Geography();
  /** @type {Demand[]} */
  #areas = [];
  /** @type {Map<string, HTMLImageElement>} */
  #images = new Map();
  #camera;

  /** @param {Camera} camera */
  constructor(camera) {
    this.#camera = camera;
  }

  /** @param {Service} service @param {AbortSignal} signal */
  async loadDemand(service, signal) {
    const camera = this.#camera;
    // Each resolution is √7 times as wide as the next, and an area should be 30 pixels or more.
    const coarser = Math.max(0, Math.ceil(Math.log((30 * camera.metresPerPixel) / FINEST_H3_METRES) / Math.log(Math.sqrt(7))));
    const resolution = Math.max(COARSEST_H3, FINEST_H3 - coarser);
    const areaPixels = (FINEST_H3_METRES * Math.sqrt(7) ** (FINEST_H3 - resolution)) / camera.metresPerPixel;
    const answer = await service.demand({ ...camera.box(areaPixels), resolution }, signal).catch(ifRefused(undefined));
    this.#areas = answer?.areas ?? [];
    const most = this.#areas.reduce((most, area) => Math.max(most, area.people), 0);
    let note = most > 0 ? `up to ${most} people` : "none here";
    if (!answer) note = service.key ? "needs a backend key" : "unavailable";
    byId("demand-note").textContent = `Demand: ${note}`;
  }

  draw() {
    const camera = this.#camera;
    byId("stage").classList.toggle("on-base-map", this.baseMap !== "");
    if (this.baseMap) this.#drawBaseMap();
    else this.#drawGraticule();
    this.geography.draw(camera);
    this.#drawDemand();
    const metres = roundDown(110 * camera.metresPerPixel);
    byId("scale").textContent = formatDistance(metres);
    byId("scale").style.width = `${metres / camera.metresPerPixel}px`;
  }

  #drawDemand() {
    const most = this.#areas.reduce((most, area) => Math.max(most, area.smoothed), 0);
    // Close up, a few areas would colour the whole map.
    byId("demand").style.opacity = `${clamp(this.#camera.metresPerPixel / 8, 0.25, this.baseMap ? 0.5 : 0.7)}`;
    const outlines = Array.from({ length: HEAT_LEVELS }, () => "");
    for (const { smoothed, boundary } of this.#areas.filter((area) => area.smoothed > 0)) {
      const corners = boundary.map((corner) => this.#camera.project(corner, boundary[0].lon));
      outlines[Math.round(((HEAT_LEVELS - 1) * smoothed) / most)] += `M${corners.map(({ x, y }) => `${x} ${y}`).join("L")}Z`;
    }
    byId("demand").replaceChildren(...outlines.flatMap((d, level) => {
      const heat = level / (HEAT_LEVELS - 1);
      return d ? [svg("path", { d, fill: `hsl(${222 + 55 * heat} ${50 + 30 * heat}% ${16 + 44 * heat ** 1.4}%)` })] : [];
    }));
  }

  #drawGraticule() {
    const camera = this.#camera;
    const degrees = roundDown((120 * 360) / camera.world);
    const lines = Math.ceil(((Math.max(camera.width, camera.height) / camera.world) * 180) / degrees);
    let d = "";
    for (let i = -lines; i <= lines && camera.zoom >= GRATICULE_ZOOM; i++) {
      const { x, y } = camera.project({
        lat: (Math.round(camera.centre.lat / degrees) + i) * degrees,
        lon: (Math.round(camera.centre.lon / degrees) + i) * degrees,
      });
      d += `M${x} 0V${camera.height}M0 ${y}H${camera.width}`;
    }
    byId("grid").replaceChildren(svg("path", { d }));
  }

  #drawBaseMap() {
    const camera = this.#camera;
    const z = Math.min(MAX_TILE_ZOOM, Math.round(camera.zoom));
    const [count, size] = [2 ** z, camera.world / 2 ** z];
    const left = (camera.centre.lon / 360 + 0.5) * camera.world - camera.width / 2;
    const top = (southing(camera.centre.lat) + 0.5) * camera.world - camera.height / 2;
    const kept = this.#images;
    this.#images = new Map();
    for (let y = Math.max(0, Math.floor(top / size)); y < count && y * size < top + camera.height; y++) {
      for (let x = Math.floor(left / size); x * size < left + camera.width; x++) {
        const src = this.baseMap.replaceAll("{z}", `${z}`).replaceAll("{x}", `${(x + count) % count}`).replaceAll("{y}", `${y}`);
        const image = kept.get(`${z}/${x}/${y}`) ?? html("img", { src, alt: "" });
        Object.assign(image.style, { left: `${x * size - left}px`, top: `${y * size - top}px`, width: `${size}px`, height: `${size}px` });
        this.#images.set(`${z}/${x}/${y}`, image);
      }
    }
    byId("base").replaceChildren(...this.#images.values());
  }
}
