// The shapes of what the server takes and gives. docs/api.md describes them.

/** @import {Box, Point} from "../geo.js" */
/** @typedef {Record<string, unknown>} Query */
/**
 * An answer that names its fields leaves out the empty ones.
 * @typedef {Point & {
 *   id: string, name?: string, category?: string, rating?: number, rating_count?: number, price?: number, popularity: number,
 *   available: boolean, tags: string[], attributes: Record<string, string>, area?: string, reach_m?: number, same_as?: string[]
 * }} Resource
 */
/** @typedef {{field: string, start: number, end: number}} Match */
/**
 * @typedef {{
 *   resource: Resource, reason: string, matches: Match[], along_route_m?: number, off_route_m?: number,
 *   stay_price?: number, room?: string, open_until_local?: string
 * }} Result
 */
/** @typedef {{kinds: string[], brand: string, near?: Resource, open_now: boolean, ignored: string[], country: string}} Understood */
/** @typedef {Box & {geohash: string}} Prefix */
/** @typedef {{proven: boolean, store_rounds: number, examined: number, tiles: Prefix[], read: Prefix[]}} Explanation */
/** @typedef {{total_m: number, distance_m: number, quality_m: number, looseness_m: number, fame_m: number}} Cost */
/** @typedef {{matches: boolean, failed: string[], rank?: number, shown_as: string, hidden_by: string, cost?: Cost, reason: string}} Why */
/** @typedef {{results: Result[], stale: boolean, next_page_token?: string, understood?: Understood, explanation?: Explanation, why?: Why}} Answer */
/** @typedef {Answer & Point & {position_number: number, safe_radius_m: number, list_changed: boolean}} Update */
/** @typedef {{text: string, kind: "KIND" | "BRAND" | "PLACE", resource?: Resource, distance_m?: number}} Suggestion */
/** @typedef {{room: string, price?: number, units?: number, max_guests?: number}} Night */
/** @typedef {{value: string, count: number}} FacetValue */
/** @typedef {Point & {count: number, resource?: Resource}} Cluster */
/** @typedef {{people: number, smoothed: number, boundary: Point[]}} Demand */
/** @typedef {{area_category: string, mover_category: string}} Fence */
/** @typedef {{id: string, kind: "ENTER" | "EXIT" | "DWELL", mover_id: string, area_id: string, time: string}} Crossing */
/** @typedef {{base_map: string, credit: string, users?: string[]}} Settings */

export {};
