// The routes that the page calls. docs/api.md describes them.

import { Failure, NO_ANSWER, NO_KEY } from "./failure.js";

/** @import {Point} from "../geo.js" */
/** @import {Answer, Cluster, Crossing, Demand, FacetValue, Fence, Night, Query, Resource, Settings, Suggestion, Update} from "./answers.js" */
/** @typedef {{message: string, details?: {field_violations?: {field: string, description: string}[]}[]}} Refusal */

const PATIENCE_MILLISECONDS = 6000;
const UNREACHABLE = "Cannot reach the server.";

export class Service {
  key = "";

  /**
   * @template T
   * @param {string} path @param {Query} [body] sent by POST @param {AbortSignal} [signal] @returns {Promise<T>}
   */
  async #call(path, body, signal) {
    const timeout = AbortSignal.timeout(PATIENCE_MILLISECONDS);
    let response, answer;
    try {
      response = await fetch(path, {
        method: body ? "POST" : "GET",
        body: JSON.stringify(body),
        headers: this.key ? { Authorization: `Bearer ${encodeURI(this.key)}` } : {},
        signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]),
      });
      if (response.headers.get("Content-Type")?.includes("json")) answer = await response.json();
    } catch {
      signal?.throwIfAborted();
      throw new Failure(NO_ANSWER, timeout.aborted ? "The server is taking too long." : UNREACHABLE);
    }
    signal?.throwIfAborted();
    if (response.ok && answer) return answer;
    throw this.#failure(response.status, answer ?? { message: `The server answered with status ${response.status}.` });
  }

  /** @param {number} status @param {Refusal} refusal */
  #failure(status, { message, details }) {
    if (status === NO_KEY) return new Failure(status, this.key ? "The server does not know this key." : "This server needs a key.", "key");
    return new Failure(status, message, details?.[0]?.field_violations?.[0]?.field);
  }

  /** @param {AbortSignal} signal @returns {Promise<Settings>} */
  settings(signal) {
    return this.#call("map/settings.json", undefined, signal);
  }

  /** It is large, so it may take as long as it needs. @param {AbortSignal} signal */
  async geography(signal) {
    try {
      const { body } = await fetch("map/geography.json.gz", { signal });
      return await new Response(body?.pipeThrough(new DecompressionStream("gzip"))).json();
    } catch {
      throw new Failure(NO_ANSWER, UNREACHABLE);
    }
  }

  /** @param {Query} query @param {AbortSignal} signal @returns {Promise<Answer>} */
  nearby(query, signal) {
    return this.#call("v1/nearby", query, signal);
  }

  /** @param {Query[]} queries @param {AbortSignal} signal @returns {Promise<{answers: (Answer & {error?: Refusal})[]}>} */
  batch(queries, signal) {
    return this.#call("v1/nearby:batch", { queries }, signal);
  }

  /** @param {Query} query @param {AbortSignal} signal @returns {Promise<{suggestions: Suggestion[]}>} */
  suggest(query, signal) {
    return this.#call("v1/suggest", query, signal);
  }

  /** @param {Query} query @param {AbortSignal} signal @returns {Promise<{total: number, facets: {values: FacetValue[]}[]}>} */
  count(query, signal) {
    return this.#call("v1/count", query, signal);
  }

  /** @param {Query} query @param {AbortSignal} signal @returns {Promise<{clusters: Cluster[]}>} */
  clusters(query, signal) {
    return this.#call("v1/clusters", query, signal);
  }

  /** @param {Query} query @param {AbortSignal} signal @returns {Promise<{areas: Demand[]}>} */
  demand(query, signal) {
    return this.#call("v1/demand", query, signal);
  }

  /** @param {string} id @param {AbortSignal} signal @returns {Promise<Resource>} */
  resource(id, signal) {
    return this.#call("v1/resources:get", { id }, signal);
  }

  /** @param {string[]} ids @param {AbortSignal} signal @returns {Promise<Resource[]>} */
  async resources(ids, signal) {
    return ids.length === 0 ? [] : (await this.#call("v1/resources:batchGet", { ids }, signal)).resources;
  }

  /** @param {string} id @param {AbortSignal} signal @returns {Promise<{nights: Night[]}>} */
  calendar(id, signal) {
    return this.#call("v1/resources:getCalendar", { id }, signal);
  }

  /** @param {Query} query @param {AbortSignal} signal @returns {Promise<{resources: Resource[], total: number}>} */
  soldOut(query, signal) {
    return this.#call("v1/resources:soldOut", query, signal);
  }

  /** @param {AbortSignal} signal @returns {Promise<{fences: Fence[]}>} */
  fences(signal) {
    return this.#call("v1/fences", undefined, signal);
  }

  /** @param {string} after a cursor @param {AbortSignal} signal @returns {Promise<{crossings: Crossing[], cursor: string}>} */
  crossings(after, signal) {
    return this.#call("v1/crossings", { after }, signal);
  }

  /** @param {string} id @param {boolean} available @returns {Promise<unknown>} */
  setAvailability(id, available) {
    return this.#call("v1/resources:setAvailability", { id, available });
  }

  /**
   * Opens a Track stream. Positions may be sent once it has called opened.
   * @param {{opened: () => void, updated: (update: Update) => void, ended: (reason: string) => void}} listener
   */
  track(listener) {
    const socket = new WebSocket(new URL("v1/track", location.href).href.replace(/^http/, "ws"));
    socket.onopen = () => {
      socket.send(JSON.stringify({ key: this.key }));
      listener.opened();
    };
    socket.onmessage = (event) => {
      const message = JSON.parse(event.data);
      if (message.error) listener.ended(message.error.message);
      else listener.updated(message);
    };
    socket.onclose = () => listener.ended("the connection closed");
    return {
      /** @param {Point} at @param {Query} [query] */
      send: ({ lat, lon }, query) => socket.send(JSON.stringify({ lat, lon, query })),
      close() {
        socket.onopen = socket.onmessage = socket.onclose = null;
        socket.close();
      },
    };
  }
}
