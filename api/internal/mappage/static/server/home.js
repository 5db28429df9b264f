// Finds where to open when nobody has said.

import { bboxOf } from "../state.js";

/** @import {Point} from "../geo.js" */
/** @import {Service} from "./service.js" */

export const PEOPLES_SQUARE = { lat: 31.2304, lon: 121.4737 };
const AT_HOME_METRES = 2000;
/** The cells of these zooms are about 2,500, 160 and 10 km wide. */
const ZOOMS = [1, 5, 9];

/** Returns People's Square if the catalogue has anything there, or else the middle of its busiest part. @param {Service} service @param {AbortSignal} signal */
export async function findHome(service, signal) {
  const near = await service.nearby({ ...PEOPLES_SQUARE, k: 1, radius_m: AT_HOME_METRES, fields: ["id"] }, signal);
  if (near.results.length > 0) return PEOPLES_SQUARE;
  /** @type {Point} */
  let home = PEOPLES_SQUARE;
  let bbox = "";
  for (const zoom of ZOOMS) {
    const { clusters } = await service.clusters({ zoom, bbox, fields: ["id"] }, signal);
    if (clusters.length === 0) break;
    const { lat, lon } = clusters.reduce((busiest, cluster) => (cluster.count > busiest.count ? cluster : busiest));
    const side = 360 / 2 ** (zoom + 3);
    home = { lat, lon };
    bbox = bboxOf({ west: lon - side, east: lon + side, south: Math.max(-90, lat - side), north: Math.min(90, lat + side) });
  }
  return home;
}
