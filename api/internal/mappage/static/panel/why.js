// Says why a place has its rank in the list, or is not in it.

import { byId, setText } from "../dom.js";
import { formatDistance } from "../geo.js";
import { ifForbidden } from "../server/failure.js";

/** @import {Cost, Query, Why} from "../server/answers.js" */
/** @import {Service} from "../server/service.js" */

/** What it means to fail each parameter. @type {Record<string, string | undefined>} */
const FAILS = {
  available: "it is sold out or has expired",
  category: "it is of another category",
  q: "it does not match the search",
  filter: "it does not pass the filter",
  open_now: "it is not open now",
  check_in: "it has no room for that stay",
  bbox: "it is out of view",
  polygon: "it is outside the area",
  route: "it is too far off the route",
  covering: "it does not deliver here",
};
const ALL_OF = new Intl.ListFormat("en");

/** @param {Cost} cost */
function costOf({ total_m: total, distance_m: way, quality_m: quality, looseness_m: looseness, fame_m: fame }) {
  const parts = [
    quality >= 1 && `${formatDistance(quality)} more for its rating and popularity`,
    looseness >= 1 && `${formatDistance(looseness)} more for an inexact match`,
    fame <= -1 && `${formatDistance(-fame)} less for its fame`,
  ].flatMap((part) => part || []);
  if (parts.length === 0) return `It is ranked by its distance alone, ${formatDistance(way)}.`;
  return `It ranks as if it were ${formatDistance(total)} away: ${ALL_OF.format([`${formatDistance(way)} of distance`, ...parts])}.`;
}

/** @param {Why} why @param {Query} query */
function explain(why, query) {
  const fails = (/** @type {string} */ name) => (name === "filter" && query.order_by ? "it has no price, or fails the filter" : FAILS[name]);
  if (!why.matches) return `It is not in the list, because ${ALL_OF.format(why.failed.map((name) => fails(name) ?? `it fails ${name}`))}.`;
  if (why.hidden_by && why.hidden_by !== "same_as") return "It matches, but this kind of list leaves it out.";
  return [
    why.rank ? `It is number ${why.rank} in the list.` : "It matches, but is very far down the list.",
    why.shown_as && why.shown_as !== query.why && `Another supplier's record, ${why.shown_as}, stands for it there.`,
    why.reason && `The reason: ${why.reason}.`,
    why.cost && costOf(why.cost),
    query.order_by && "The list is in order of price.",
  ].filter(Boolean).join(" ");
}

/** Asks only while the question is open. @param {Service} service @param {Query} query the list's @param {string} id @param {AbortSignal} signal */
export async function loadWhy(service, query, id, signal) {
  const question = /** @type {HTMLDetailsElement} */ (byId("why"));
  const hasList = Object.keys(query).length > 0;
  if (!question.open || !id || !hasList) return setText(byId("because"), "");
  const asked = { ...query, why: id, fields: ["id"] };
  const answer = await service.nearby(asked, signal).catch(ifForbidden(undefined));
  setText(byId("because"), answer?.why ? explain(answer.why, asked) : "That takes a backend or an admin key.");
}
