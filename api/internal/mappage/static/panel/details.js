// All that is known of one place.

import { button, byId, html } from "../dom.js";
import { formatDistance, formatPoint } from "../geo.js";
import { nightsOf, stayOf } from "../stay.js";
import { closingOf, counted, dotted, formatNumber, nameOf, priceOf, ratingOf } from "../words.js";

/** @import {Night, Query, Resource, Result} from "../server/answers.js" */
/** @import {Service} from "../server/service.js" */
/** @import {State} from "../state.js" */
/** @typedef {[name: string, value: string | undefined]} Fact */
/** @typedef {{facts: Fact[], suppliers: {id: string, name: string, offer: string}[]}} Description */

/** Returns the query that finds just one resource, if it meets some conditions. @param {Resource} resource @param {Query} conditions */
const only = ({ id, lat, lon }, conditions) => ({ lat, lon, filter: `id IN (${JSON.stringify(id)})`, ...conditions });

/** @param {Result | undefined} offer @param {State} state */
function stayFact(offer, state) {
  if (!offer) return "no room is free";
  const nights = counted(nightsOf(state), "night");
  return dotted([offer.room, offer.stay_price === undefined ? `free for ${nights}` : `${formatNumber(offer.stay_price)} for ${nights}`]);
}

/** Gives a line to each named room type. @param {Night[]} nights */
function roomsOf(nights) {
  return [...new Set(nights.map(({ room }) => room))].filter(Boolean).map((room) => {
    const free = nights.filter((night) => night.room === room && night.units !== 0);
    const guests = Math.max(0, ...free.map((night) => night.max_guests ?? 0));
    const price = Math.min(...free.map((night) => night.price ?? Infinity));
    return dotted([room, guests > 0 && `sleeps ${guests}`, price < Infinity && `from ${formatNumber(price)}`, free.length === 0 && "sold out"]);
  }).join("\n");
}

/** @param {Resource} resource */
function deliveryOf({ area, reach_m: reach }) {
  if (area) return "The area on the map";
  return reach ? `${formatDistance(reach)} around it` : "";
}

/** @param {Resource} resource @param {{stay: string, nights: Night[], open?: Result}} learned @returns {Fact[]} */
function factsOf(resource, { stay, nights, open }) {
  const { opening_hours: hours, ...others } = resource.attributes;
  return [
    ["Category", resource.category],
    ["Rating", ratingOf(resource)],
    ["Your stay", stay],
    ["Price", resource.price === undefined ? "" : formatNumber(resource.price)],
    ["Rooms", roomsOf(nights)],
    ["Hours", [open && (closingOf(open) || "open now"), hours].filter(Boolean).join("\n")],
    ["Covers", deliveryOf(resource)],
    ["Tags", resource.tags.join(", ")],
    ["Chosen by", resource.popularity > 0 ? counted(resource.popularity, "person", "people") : ""],
    ...Object.entries(others),
    ["Position", formatPoint(resource)],
    ["Id", resource.id],
  ];
}

/** Asks for a place's facts, and for each of its suppliers' offers. @param {Service} service @param {Resource} resource @param {State} state @param {AbortSignal} signal */
async function describe(service, resource, state, signal) {
  const stay = stayOf(state);
  const [{ nights }, others] = await Promise.all([service.calendar(resource.id, signal), service.resources(resource.same_as ?? [], signal)]);
  const records = [resource, ...others].sort((a, b) => a.id.localeCompare(b.id));
  const queries = [only(resource, { open_now: true }), ...(stay ? records.map((record) => only(record, stay)) : [])];
  const { answers: [open, ...offers] } = await service.batch(queries, signal);
  const stays = offers.map((offer) => (offer.error ? "" : stayFact(offer.results.at(0), state)));
  const suppliers = records.map((record, i) => ({
    id: record.id, name: nameOf(record), offer: record.available ? stays[i] || priceOf({ resource: record }) : "sold out",
  }));
  return { facts: factsOf(resource, { stay: stays[records.indexOf(resource)], nights, open: open.results.at(0) }), suppliers };
}

/** Only a web address becomes a link. @param {string} text */
function linked(text) {
  const isWebsite = /^https?:\/\/\S+$/i.test(text) && URL.canParse(text);
  return isWebsite ? html("a", { href: text, target: "_blank", rel: "noopener noreferrer" }, text) : text;
}

export class Details {
  /** @type {Resource | undefined} */
  resource;
  /** What shows. It is left alone while it holds, so that a selection lasts. */
  #drawn = "";
  #open;

  /** @param {(id: string) => void} open */
  constructor(open) {
    this.#open = open;
  }

  /** @param {Service} service @param {State} state @param {AbortSignal} signal */
  async load(service, state, signal) {
    if (!state.place) return this.#close();
    try {
      const resource = await service.resource(state.place, signal);
      this.#show(resource, await describe(service, resource, state, signal));
    } catch (error) {
      if (!signal.aborted && this.resource?.id !== state.place) this.#close();
      throw error;
    }
  }

  /** Gives the results their place back. */
  #close() {
    const hadFocus = byId("details").contains(document.activeElement);
    const row = /** @type {HTMLElement | null} */ (document.querySelector(`.chosen [data-id="${CSS.escape(this.resource?.id ?? "")}"]`));
    this.resource = undefined;
    byId("details").hidden = true;
    byId("results").hidden = false;
    if (hadFocus) (row ?? byId("map")).focus();
  }

  /** @param {Resource} resource @param {Description} description */
  #show(resource, description) {
    const isNew = resource.id !== this.resource?.id;
    this.resource = resource;
    byId("details").hidden = false;
    byId("results").hidden = true;
    byId("details-name").textContent = nameOf(resource);
    if (JSON.stringify(description) !== this.#drawn) this.#draw(description);
    if (!isNew) return;
    byId("why").removeAttribute("open");
    byId("details-name").focus();
  }

  /** @param {Description} description */
  #draw(description) {
    const { facts, suppliers } = description;
    this.#drawn = JSON.stringify(description);
    byId("facts").replaceChildren(...facts.flatMap(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, linked(value))] : [])));
    byId("suppliers").hidden = suppliers.length < 2;
    byId("supplier-list").replaceChildren(...suppliers.map(({ id, name, offer }) => {
      const opener = button("", () => this.#open(id), { "data-id": id, "aria-current": String(id === this.resource?.id) });
      opener.append(html("span", {}, id), html("span", {}, offer), html("small", {}, name));
      return html("li", {}, opener);
    }));
  }
}
