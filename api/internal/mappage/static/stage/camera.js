// Web Mercator, between positions and the pixels of the map.

import { clamp, EARTH_RADIUS, RADIAN, wrap } from "../geo.js";

/** @import {Box, Point} from "../geo.js" */
/** @typedef {{x: number, y: number}} Pixel */

const [MIN_ZOOM, MAX_ZOOM, CLOSEST_FIT] = [3, 20, 17];
/** The controls that lie on the map are within this many pixels of its edge. */
export const FIT_INSET = 76;
const MAX_LATITUDE = 85.05;

/** From -0.5 at the top of the world to 0.5 at its bottom. @param {number} lat */
export const southing = (lat) => -Math.asinh(Math.tan(clamp(lat, -MAX_LATITUDE, MAX_LATITUDE) * RADIAN)) / (2 * Math.PI);

/** @param {number} y */
const latitudeOf = (y) => Math.atan(Math.sinh(-2 * Math.PI * clamp(y, -0.5, 0.5))) / RADIAN;

/** @param {Pixel} a @param {Pixel} b */
export const gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export class Camera {
  centre = { lat: 0, lon: 0 };
  zoom = 15;
  width = 0;
  height = 0;

  /** The width of the world in pixels. */
  get world() {
    return 256 * 2 ** this.zoom;
  }

  get metresPerPixel() {
    return (2 * Math.PI * EARTH_RADIUS * Math.cos(clamp(this.centre.lat, -MAX_LATITUDE, MAX_LATITUDE) * RADIAN)) / this.world;
  }

  get middle() {
    return { x: this.width / 2, y: this.height / 2 };
  }

  /**
   * The corners of one shape share an anchor, so that the far side of the world does not split it.
   * @param {Point} point @param {number} anchor a longitude @returns {Pixel}
   */
  project(point, anchor = point.lon) {
    return {
      x: this.width / 2 + ((wrap(anchor - this.centre.lon) + wrap(point.lon - anchor)) / 360) * this.world,
      y: this.height / 2 + (southing(point.lat) - southing(this.centre.lat)) * this.world,
    };
  }

  /** @param {Pixel} pixel @returns {Point} */
  unproject({ x, y }) {
    return {
      lat: latitudeOf(southing(this.centre.lat) + (y - this.height / 2) / this.world),
      lon: wrap(this.centre.lon + ((x - this.width / 2) / this.world) * 360),
    };
  }

  /** @param {Point} point @param {number} inset in pixels */
  shows(point, inset) {
    const { x, y } = this.project(point);
    return x >= inset && y >= inset && x <= this.width - inset && y <= this.height - inset;
  }

  /** @param {number} margin in pixels @returns {Box} */
  box(margin) {
    const topLeft = this.unproject({ x: -margin, y: -margin });
    const bottomRight = this.unproject({ x: this.width + margin, y: this.height + margin });
    const sides = this.width + 2 * margin < this.world ? { west: topLeft.lon, east: bottomRight.lon } : { west: -180, east: 180 };
    return { south: bottomRight.lat, north: topLeft.lat, ...sides };
  }

  /** @param {Point} centre @param {number} zoom */
  lookAt(centre, zoom = this.zoom) {
    this.centre = { lat: centre.lat, lon: centre.lon };
    this.zoom = clamp(zoom, MIN_ZOOM, MAX_ZOOM);
  }

  /** Moves as little as keeps a point some pixels inside the edge, and returns whether it had to. @param {Point} point @param {number} inset */
  follow(point, inset) {
    if (this.shows(point, inset)) return false;
    const at = this.project(point);
    this.shift(at, { x: clamp(at.x, inset, this.width - inset), y: clamp(at.y, inset, this.height - inset) });
    return true;
  }

  /** Moves what is under one pixel to another, and zooms around it. @param {Pixel} from @param {Pixel} to @param {number} levels */
  shift(from, to, levels = 0) {
    this.centre = this.unproject(from);
    this.zoom = clamp(this.zoom + levels, MIN_ZOOM, MAX_ZOOM);
    this.centre = this.unproject({ x: this.width - to.x, y: this.height - to.y });
  }

  /** Returns the view that just holds some points. @param {Point[]} points at least one */
  around(points) {
    const pixels = points.map((point) => this.project(point, points[0].lon));
    const [xs, ys] = [pixels.map((p) => p.x), pixels.map((p) => p.y)];
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const growth = Math.min((this.width - 2 * FIT_INSET) / (right - left), (this.height - 2 * FIT_INSET) / (bottom - top));
    const centre = this.unproject({ x: (left + right) / 2, y: (top + bottom) / 2 });
    return { centre, zoom: Math.min(this.zoom + Math.log2(Math.abs(growth)), CLOSEST_FIT) };
  }
}
