// The map, with its layers in the order in which they get room.

import { byId, reveal } from "../dom.js";
import { Backdrop } from "./backdrop.js";
import { Clusters } from "./clusters.js";
import { Couriers } from "./couriers.js";
import { Labels } from "./labels.js";
import { drawOthers, drawPrefixes, drawSoldOut, drawTrail } from "./marks.js";
import { drawPins, drawRings } from "./pins.js";
import { drawZones } from "./zones.js";

/** @import {Point} from "../geo.js" */
/** @import {Results} from "../panel/results.js" */
/** @import {Resource} from "../server/answers.js" */
/** @import {Walk} from "../server/walk.js" */
/** @import {Camera} from "./camera.js" */
/**
 * @typedef {object} Scene
 * @property {Point} position
 * @property {Results} results
 * @property {Resource | undefined} opened the place whose details show
 * @property {string} pointed the id of the result under the pointer
 * @property {Resource[]} soldOut
 * @property {Walk | undefined} walk
 * @property {boolean} drawing
 * @property {boolean} couriers
 */

const MARKER_RADIUS = 8;

export class Stage {
  clusters = new Clusters();
  couriers = new Couriers();
  #camera;

  /** @param {Camera} camera */
  constructor(camera) {
    this.#camera = camera;
    this.backdrop = new Backdrop(camera);
  }

  /** @param {Scene} scene */
  draw({ position, results, opened, pointed, soldOut, walk, drawing, couriers }) {
    const [camera, { chosen, shown }] = [this.#camera, results];
    const listed = new Set(chosen.results.map(({ resource }) => resource.id));
    const ringed = [results.anchor, opened].flatMap((place) => (place && !listed.has(place.id) ? place : []));
    this.backdrop.draw();
    drawPrefixes(camera, chosen.explanation);
    drawZones(camera, "zones", opened ? [opened] : results.delivering, opened?.id ?? pointed);
    drawTrail(camera, walk?.trail ?? []);
    drawSoldOut(camera, soldOut);
    drawOthers(camera, shown.filter((list) => list !== chosen).map((list) => [list.sort, list.results]), pointed);

    const labels = new Labels(camera);
    const marker = camera.project(position);
    byId("marker").setAttribute("transform", `translate(${marker.x} ${marker.y})`);
    labels.take(marker, MARKER_RADIUS);
    this.clusters.drawCrowds(camera, labels);
    drawRings(camera, labels, ringed);
    drawPins(camera, labels, chosen, opened?.id ?? pointed);
    const movers = this.couriers.draw(camera, labels, couriers);
    this.backdrop.geography.drawCities(camera, labels);
    this.clusters.drawLone(camera, labels, new Set([...listed, ...movers, ...ringed.map(({ id }) => id)]));

    reveal(byId("search-here"), !drawing && !camera.shows(position, 0), byId("map"));
    byId("walk").textContent = walk ? "Stop" : "Play a walk";
    byId("pause").textContent = walk?.paused ? "Walk on" : "Stand still";
    reveal(byId("pause"), walk !== undefined, byId("walk"));
  }
}
