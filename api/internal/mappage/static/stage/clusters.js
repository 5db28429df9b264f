// Everything that matches in view: dots when close, and counts from farther off.

import { byId, svg } from "../dom.js";
import { failureOf } from "../server/failure.js";
import { bboxOf, conditionsOf } from "../state.js";
import { nameOf } from "../words.js";
import { gap } from "./camera.js";

/** @import {Cluster, Resource} from "../server/answers.js" */
/** @import {Service} from "../server/service.js" */
/** @import {State} from "../state.js" */
/** @import {Camera, Pixel} from "./camera.js" */
/** @import {Labels} from "./labels.js" */

/** From this zoom on, places are far enough apart to be dots. */
const STREET_ZOOM = 14;
/** The server's cells are 32 pixels wide at the map's own zoom. These make them about 8 and about 64. */
const [DOT_LEVELS, BUBBLE_LEVELS] = [2, -1];
const [MARGIN_PIXELS, DOT_RADIUS] = [60, 3];
/** Names crowd the map well before they touch, so only this many of the most reviewed places are tried. */
const MOST_NAMES = 24;
const SHORT = new Intl.NumberFormat("en", { notation: "compact" });

/** @param {number} count */
const radiusOf = (count) => 9 + 3.2 * Math.log10(count);

/**
 * Adds each cluster to a larger one whose bubble would cover it, as when a city lies across two cells.
 * @param {Cluster[]} clusters @param {Camera} camera
 */
function joinOverlapping(clusters, camera) {
  /** @type {(Pixel & {cluster: Cluster})[]} */
  const kept = [];
  for (const cluster of [...clusters].sort((a, b) => b.count - a.count)) {
    const at = camera.project(cluster);
    const over = kept.find((other) => !other.cluster.resource && gap(at, other) < radiusOf(cluster.count) + radiusOf(other.cluster.count));
    if (over) over.cluster.count += cluster.count;
    else kept.push({ cluster: { ...cluster }, ...at });
  }
  return kept.map(({ cluster }) => cluster);
}

/** Moves a bubble up from under what is on the map already. @param {Pixel} at @param {number} radius @param {Labels} labels */
function uncovered({ x, y }, radius, labels) {
  const places = [0, -0.5, 0.5, -1, 1, -1.5, 1.5, -2, 2].map((radii) => ({ x, y: y + radii * radius }));
  return places.find((at) => labels.isFree(at, radius - 2)) ?? { x, y };
}

export class Clusters {
  /** Places that have a cell to themselves, the most reviewed first. @type {Resource[]} */
  #lone = [];
  /** @type {Cluster[]} */
  #crowds = [];
  #asDots = false;

  /** While the server is away, the marks stay as they were. @param {Service} service @param {State} state @param {Camera} camera @param {AbortSignal} signal */
  async load(service, state, camera, signal) {
    const asDots = camera.zoom >= STREET_ZOOM;
    const zoom = Math.floor(camera.zoom) + (asDots ? DOT_LEVELS : BUBBLE_LEVELS);
    const fields = ["id", "name", "category", "lat", "lon", "rating_count"];
    try {
      const { clusters } = await service.clusters({ ...conditionsOf(state), bbox: bboxOf(camera.box(MARGIN_PIXELS)), zoom, fields }, signal);
      this.#keep(asDots ? clusters : joinOverlapping(clusters, camera));
      this.#asDots = asDots;
    } catch (error) {
      if (!failureOf(error).passing) this.#keep([]);
      throw error;
    }
  }

  /** @param {Cluster[]} clusters */
  #keep(clusters) {
    this.#lone = clusters.flatMap(({ resource }) => resource ?? []).sort((a, b) => (b.rating_count ?? 0) - (a.rating_count ?? 0));
    this.#crowds = clusters.filter(({ resource }) => !resource);
  }

  /** @param {Camera} camera @param {Labels} labels */
  drawCrowds(camera, labels) {
    byId("crowds").replaceChildren(...this.#crowds.map(({ count, ...point }) => {
      const at = camera.project(point);
      if (this.#asDots) return svg("circle", { class: "lone crowd", cx: at.x, cy: at.y, r: DOT_RADIUS + 1 }, svg("title", {}, `${count} places`));
      const radius = radiusOf(count);
      const { x, y } = uncovered(at, radius, labels);
      labels.take({ x, y }, radius - 2);
      return svg("g", { class: "bubble crowd" }, svg("circle", { cx: x, cy: y, r: radius }), svg("text", { x, y: y + 4 }, SHORT.format(count)));
    }));
  }

  /** @param {Camera} camera @param {Labels} labels @param {Set<string>} marked the ids of places that have a larger mark */
  drawLone(camera, labels, marked) {
    const dots = this.#lone.filter((place) => !marked.has(place.id) && camera.shows(place, 0)).map((place) => ({ place, ...camera.project(place) }));
    for (const dot of dots) labels.take(dot, DOT_RADIUS);
    byId("lone").replaceChildren(...dots.map(({ place, x, y }, i) => svg("g", { "data-id": place.id },
      svg("title", {}, nameOf(place)),
      svg("circle", { class: "lone", cx: x, cy: y, r: DOT_RADIUS }),
      ...(i < MOST_NAMES && place.name ? labels.beside(place.name, { x, y }, DOT_RADIUS) : []))));
  }
}
