// What the server's fences watch: the movers, their zones, and the crossings as they happen.

import { byId, html, KeyedList, setText, svg } from "../dom.js";
import { ifRefused } from "../server/failure.js";
import { bboxOf } from "../state.js";
import { drawZones } from "./zones.js";

/** @import {Crossing, Fence, Resource} from "../server/answers.js" */
/** @import {Service} from "../server/service.js" */
/** @import {Camera} from "./camera.js" */
/** @import {Labels} from "./labels.js" */

const [MOST_MOVERS, MOST_ZONES, LATEST_CROSSINGS] = [200, 50, 4];
const MOVER_RADIUS = 6;
const VERBS = { ENTER: "entered", EXIT: "left", DWELL: "is waiting in" };
const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const FIELDS = ["id", "name", "lat", "lon"];

export class Couriers {
  /** @type {Fence[]} */
  #fences = [];
  /** @type {Resource[]} */
  #movers = [];
  /** @type {Resource[]} */
  #zones = [];
  /** The latest first. @type {(Crossing & {text: string})[]} */
  #crossings = [];
  #cursor = "now";
  #refused = false;
  #lines = new KeyedList(byId("crossing-list"), () => ({ element: html("li", {}) }));

  get #categories() {
    return { movers: this.#fences.map((fence) => fence.mover_category), zones: this.#fences.map((fence) => fence.area_category) };
  }

  /** Without a fence, or a key that may list them, there is nothing to offer. @param {Service} service @param {AbortSignal} signal */
  async loadFences(service, signal) {
    this.#fences = (await service.fences(signal).catch(ifRefused({ fences: [] }))).fences;
  }

  /** @param {Service} service @param {Camera} camera @param {AbortSignal} signal */
  async loadZones(service, camera, signal) {
    if (this.#fences.length === 0) return;
    const query = { ...camera.centre, category: this.#categories.zones, k: MOST_ZONES, fields: [...FIELDS, "area", "reach_m"] };
    this.#zones = (await service.nearby(query, signal)).results.map(({ resource }) => resource);
  }

  /** Asks where the movers in view are, and what has been crossed since the last time. @param {Service} service @param {Camera} camera @param {AbortSignal} signal */
  async follow(service, camera, signal) {
    if (this.#fences.length === 0) return;
    const query = { bbox: bboxOf(camera.box(0)), category: this.#categories.movers, k: MOST_MOVERS, fields: FIELDS };
    const [{ results }, news] = await Promise.all([service.nearby(query, signal), service.crossings(this.#cursor, signal).catch(ifRefused(undefined))]);
    const latest = news?.crossings.slice(-LATEST_CROSSINGS).reverse() ?? [];
    const named = await service.resources(latest.flatMap((crossing) => [crossing.mover_id, crossing.area_id]), signal);
    const nameOf = (/** @type {string} */ id) => named.find((resource) => resource.id === id)?.name || id;
    const told = latest.map((crossing) => ({ ...crossing, text: `${nameOf(crossing.mover_id)} ${VERBS[crossing.kind]} ${nameOf(crossing.area_id)}` }));
    this.#movers = results.map(({ resource }) => resource);
    this.#crossings = [...told, ...this.#crossings].slice(0, LATEST_CROSSINGS);
    this.#refused = !news && this.#cursor === "now";
    this.#cursor = news?.cursor ?? "now";
  }

  /** Forgets what would be old news by the time that it showed again. */
  stop() {
    this.#movers = [];
    this.#zones = [];
    this.#crossings = [];
    this.#cursor = "now";
  }

  /** @param {Camera} camera @param {Labels} labels @param {boolean} wanted @returns {string[]} the ids of the movers */
  draw(camera, labels, wanted) {
    const offered = this.#fences.length > 0;
    byId("couriers").hidden = !offered;
    byId("couriers").setAttribute("aria-pressed", String(wanted));
    byId("crossings").hidden = !offered || !wanted;
    const silence = this.#refused ? "Crossings take a backend or an admin key." : "Waiting for a courier to cross the edge of a zone…";
    setText(byId("no-crossings"), this.#crossings.length === 0 ? silence : "");
    this.#lines.show(this.#crossings.map(({ id }) => id)).forEach(({ element }, i) => {
      setText(element, `${CLOCK.format(Date.parse(this.#crossings[i].time))}  ${this.#crossings[i].text}`);
    });

    drawZones(camera, "fenced", this.#zones, this.#crossings.at(0)?.area_id);
    byId("movers").replaceChildren(...this.#movers.map(({ id, name, lat, lon }) => {
      const at = camera.project({ lat, lon });
      const crossed = this.#crossings.some((crossing) => crossing.mover_id === id);
      return svg("g", { "data-id": id, class: crossed ? "crossed" : "" },
        svg("title", {}, name || id),
        svg("circle", { cx: at.x, cy: at.y, r: MOVER_RADIUS }),
        ...(crossed ? labels.beside(name || id, at, MOVER_RADIUS) : []));
    }));
    return this.#movers.map(({ id }) => id);
  }
}
