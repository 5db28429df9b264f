// One result in a list.

import { button, html } from "../dom.js";
import { compass, distance, formatDistance } from "../geo.js";
import { closingOf, dotted, nameOf, priceOf, ratingOf } from "../words.js";

/** @import {Point} from "../geo.js" */
/** @import {Match, Resource, Result} from "../server/answers.js" */
/** @typedef {{open: (id: string) => void, point: (id: string) => void}} Actions */

const WALKING_METRES_A_MINUTE = 84;
const LONGEST_WALK_MINUTES = 60;
const ATTRIBUTE = "attributes.";

/** @param {Resource} resource @param {Point} from */
function wayTo(resource, from) {
  const minutes = Math.ceil(distance(from, resource) / WALKING_METRES_A_MINUTE);
  if (minutes === 0) return "right here";
  return `${minutes <= LONGEST_WALK_MINUTES ? `${minutes} min on foot,` : "to the"} ${compass(from, resource)}`;
}

/** @param {Result} result @param {Point} from */
function noteOn(result, from) {
  const { resource, reason, along_route_m: along, off_route_m: off } = result;
  const way = along === undefined ? wayTo(resource, from) : `${formatDistance(along)} along, ${formatDistance(off ?? 0)} off the route`;
  return dotted([reason || way, closingOf(result)]);
}

/** Returns a field's text, with the parts that the search matched marked. They are counted in code points. @param {string} text @param {string} field @param {Match[]} matches */
function marked(text, field, matches) {
  const letters = [...text];
  const parts = [];
  let done = 0;
  for (const { start, end } of matches.filter((match) => match.field === field).sort((a, b) => a.start - b.start)) {
    const from = Math.max(start, done);
    parts.push(letters.slice(done, from).join(""), html("mark", {}, letters.slice(from, end).join("")));
    done = Math.max(done, end);
  }
  return [...parts, letters.slice(done).join("")];
}

/** A place that was found by another of its names shows that too. @param {Result} result */
function namesOf({ resource, matches }) {
  const own = resource.name?.trim() ? marked(resource.name, "name", matches) : [nameOf(resource)];
  const other = matches.find(({ field }) => field.startsWith(ATTRIBUTE))?.field;
  if (!other) return own;
  return [...own, " ", html("small", {}, ...marked(resource.attributes[other.slice(ATTRIBUTE.length)] ?? "", other, matches))];
}

export class Row {
  #rank = html("span", { class: "rank" });
  #name = html("span", { class: "name" });
  #distance = html("span", { class: "distance" });
  #facts = html("span", { class: "facts" });
  #note = html("span", { class: "reason" });
  /** @type {Result | undefined} */
  #result;

  /** @param {string} id @param {Actions} actions */
  constructor(id, actions) {
    const opener = button("", () => actions.open(id), { class: "result", "data-id": id });
    opener.append(this.#rank, this.#name, this.#distance, this.#facts, this.#note);
    for (const event of ["pointerenter", "focus"]) opener.addEventListener(event, () => actions.point(id));
    for (const event of ["pointerleave", "blur"]) opener.addEventListener(event, () => actions.point(""));
    this.element = html("li", {}, opener);
  }

  /** @param {Result} result @param {number} rank @param {Point} from */
  draw(result, rank, from) {
    const { resource, matches } = result;
    this.#rank.textContent = `${rank}`;
    this.#distance.textContent = formatDistance(distance(from, resource));
    this.#note.textContent = noteOn(result, from);
    if (result === this.#result) return;
    this.#result = result;
    const suppliers = 1 + (resource.same_as?.length ?? 0);
    const facts = dotted([ratingOf(resource), priceOf(result), suppliers > 1 && `${suppliers} suppliers`]);
    this.#name.replaceChildren(...namesOf(result));
    this.#facts.replaceChildren(...marked(resource.category ?? "", "category", matches), resource.category && facts ? " · " : "", facts);
  }
}
