// Land, lakes, rivers and the names of cities, from the TopoJSON that geography.sh makes.

import { byId } from "../dom.js";
import { clamp, distance } from "../geo.js";
import { gap, southing } from "./camera.js";

/** @import {Point} from "../geo.js" */
/** @import {Camera, Pixel} from "./camera.js" */
/** @import {Labels} from "./labels.js" */
/** @typedef {number[] | number[][] | number[][][]} ArcNumbers the arcs of a line, or lists of such */
/** @typedef {{arcs: ArcNumbers, coordinates: number[], properties: {name: string}}} Geometry */
/** @typedef {{arcs: number[][][], transform: {scale: number[], translate: number[]}, objects: Record<string, {geometries: Geometry[]}>}} Topology */
/** @typedef {{points: Pixel[], least: Pixel, most: Pixel}} Line in widths of the world, from its middle */

const [LAND, WATER, RIVER] = ["#0d1526", "#17345c", "#1f4577"];
/** The outlines are right to a few kilometres, so from this zoom on they fade, and rivers go. */
const [FADE_ZOOM, FADE_LEVELS, FAINTEST] = [10, 3, 0.3];
const FINEST_PIXELS = 1.5;
const [PIXELS_A_CITY, LEAST_CITIES, CITY_GAP_PIXELS] = [30_000, 8, 45];
/** A city's name goes on it, or else below or above whatever is there. */
const CITY_OFFSETS = [0, 16, -16, 32, -32, 48, -48];
const NEAR_CITY_METRES = 50_000;

/** @param {Topology} topology @param {number[]} steps @returns {Point} */
const pointAt = ({ transform: { scale, translate } }, [x, y]) => ({ lon: x * scale[0] + translate[0], lat: y * scale[1] + translate[1] });

/** Each point of an arc is given as a step from the last. @param {Topology} topology @param {number[][]} arc */
function decodeArc(topology, arc) {
  const sum = [0, 0];
  return arc.map(([x, y]) => {
    sum[0] += x;
    sum[1] += y;
    const { lat, lon } = pointAt(topology, sum);
    return { x: lon / 360, y: southing(lat) };
  });
}

/** A negative number stands for an arc that runs backward. @param {ArcNumbers} numbers @param {Pixel[][]} arcs @returns {Line[]} */
function linesOf(numbers, arcs) {
  if (Array.isArray(numbers[0])) return /** @type {number[][]} */ (numbers).flatMap((inner) => linesOf(inner, arcs));
  const points = /** @type {number[]} */ (numbers).flatMap((number) => (number < 0 ? [...arcs[~number]].reverse() : arcs[number]));
  const corner = (/** @type {typeof Math.min} */ pick) => points.reduce((a, b) => ({ x: pick(a.x, b.x), y: pick(a.y, b.y) }));
  return [{ points, least: corner(Math.min), most: corner(Math.max) }];
}

/** Adds a line to a path, without the points that would not show. @param {Path2D} path @param {Line} line @param {Camera} camera @param {Pixel} origin */
function trace(path, { points, least, most }, { world, width, height }, origin) {
  const pixelOf = (/** @type {Pixel} */ { x, y }) => ({ x: origin.x + x * world, y: origin.y + y * world });
  /** A bit for each edge of the view that a pixel lies beyond. */
  const beyond = (/** @type {Pixel} */ { x, y }) => Number(x < 0) | (Number(x > width) << 1) | (Number(y < 0) << 2) | (Number(y > height) << 3);
  if (beyond(pixelOf(least)) & beyond(pixelOf(most))) return;
  let last = pixelOf(points[0]);
  path.moveTo(last.x, last.y);
  for (let i = 1; i < points.length; i++) {
    const here = pixelOf(points[i]);
    const unseen = i + 1 < points.length && (beyond(last) & beyond(here) & beyond(pixelOf(points[i + 1])) || gap(last, here) < FINEST_PIXELS);
    if (unseen) continue;
    path.lineTo(here.x, here.y);
    last = here;
  }
}

/** @param {Line[]} lines @param {Camera} camera */
function pathOf(lines, camera) {
  const path = new Path2D();
  const { centre, middle, world } = camera;
  for (const turn of [-1, 0, 1]) {
    const origin = { x: middle.x + (turn - centre.lon / 360) * world, y: middle.y - southing(centre.lat) * world };
    for (const line of lines) trace(path, line, camera, origin);
  }
  return path;
}

export class Geography {
  /** @type {{land: Line[], lakes: Line[], rivers: Line[]} | undefined} */
  #shapes;
  /** The best known first. @type {(Point & {name: string})[]} */
  #cities = [];
  /** The view that the canvas shows. */
  #drawn = "";

  /** @param {Topology} topology */
  read(topology) {
    const arcs = topology.arcs.map((arc) => decodeArc(topology, arc));
    const layer = (/** @type {string} */ name) => topology.objects[name].geometries.flatMap((geometry) => linesOf(geometry.arcs, arcs));
    this.#shapes = { land: layer("land"), lakes: layer("lakes"), rivers: layer("rivers") };
    this.#cities = topology.objects.cities.geometries.map((city) => ({ ...pointAt(topology, city.coordinates), name: city.properties.name }));
  }

  /** @param {Camera} camera */
  draw(camera) {
    const canvas = /** @type {HTMLCanvasElement} */ (byId("geography"));
    const context = canvas.getContext("2d");
    const view = JSON.stringify(camera);
    if (!this.#shapes || !context || view === this.#drawn) return;
    this.#drawn = view;
    const strength = clamp(1 - (camera.zoom - FADE_ZOOM) / FADE_LEVELS, 0, 1);
    canvas.style.opacity = `${Math.max(FAINTEST, strength)}`;
    canvas.width = camera.width * devicePixelRatio;
    canvas.height = camera.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.fillStyle = WATER;
    context.fillRect(0, 0, camera.width, camera.height);
    context.fillStyle = LAND;
    context.fill(pathOf(this.#shapes.land, camera), "evenodd");
    context.fillStyle = WATER;
    context.fill(pathOf(this.#shapes.lakes, camera), "evenodd");
    if (strength === 0) return;
    Object.assign(context, { strokeStyle: RIVER, lineJoin: "round", lineWidth: camera.zoom / 6, globalAlpha: strength });
    context.stroke(pathOf(this.#shapes.rivers, camera));
  }

  /** Close up, the middle of a city is seldom in view, so the foot of the map names the nearest. @param {Camera} camera @param {Labels} labels */
  drawCities(camera, labels) {
    const close = camera.zoom >= FADE_ZOOM + FADE_LEVELS;
    const most = close ? 0 : Math.max(LEAST_CITIES, (camera.width * camera.height) / PIXELS_A_CITY);
    const cities = this.#cities.filter((city) => camera.shows(city, 0)).slice(0, most).map((city) => ({ ...city, ...camera.project(city) }));
    // A name that had to make way for a greater neighbour's would seem to belong elsewhere.
    const apart = cities.filter((city, i) => cities.slice(0, i).every((greater) => gap(city, greater) > CITY_GAP_PIXELS));
    byId("cities").replaceChildren(...apart.flatMap(({ name, x, y }) => labels.over(name, CITY_OFFSETS.map((offset) => ({ x, y: y + offset })))));
    const near = close ? this.#cities.filter((city) => distance(city, camera.centre) < NEAR_CITY_METRES) : [];
    near.sort((a, b) => distance(a, camera.centre) - distance(b, camera.centre));
    byId("city").textContent = near.length > 0 ? `Near ${near[0].name}` : "";
  }
}
