// Says what is wrong: beside the input that is at fault, or else at the foot of the window.

import { byId, input, setText } from "../dom.js";
import { faultOf } from "../stay.js";

/** @import {Jobs} from "../server/jobs.js" */
/** @import {State} from "../state.js" */
/** @typedef {[input: string, message: string]} Problem */

/** The input behind each parameter that the server may refuse. @type {Record<string, string | undefined>} */
const INPUTS = { key: "key", filter: "filter", check_in: "from", check_out: "to", guests: "guests" };
/** Each place for a message, with the inputs that it speaks of. */
const PLACES = { "key-problem": ["key"], "dates-problem": ["from", "to", "guests"], "more-problem": ["position", "filter"] };

/** Returns what can be seen to be wrong without asking the server. @param {State} state @returns {Problem[]} */
function typingProblems(state) {
  /** @type {Problem[]} */
  const problems = [];
  for (const id of ["from", "to"]) {
    if (input(id).validity.badInput && document.activeElement !== input(id)) problems.push([id, "This date is not complete, or does not exist."]);
  }
  const fault = faultOf(state);
  if (fault) problems.push(fault);
  if (input("position").dataset.refused) {
    problems.push(["position", "Write a position as latitude, longitude in degrees, as in 31.23, 121.47."]);
  }
  return problems;
}

/** @param {State} state @param {Jobs} jobs */
export function drawProblems(state, { failures, waiting }) {
  const problems = typingProblems(state);
  for (const { field, message } of failures) {
    const id = INPUTS[field];
    if (id) problems.push([id, id === "filter" ? message.replace(/^filter: /, "Filter: ") : message.replace(`${field}: `, "")]);
  }
  for (const [place, ids] of Object.entries(PLACES)) {
    const [faulty, message] = problems.find(([id]) => ids.includes(id)) ?? ["", ""];
    setText(byId(place), message);
    for (const id of ids) input(id).setAttribute("aria-invalid", String(id === faulty));
  }
  if (problems.some(([id]) => id === "key")) byId("key-form").hidden = false;

  const failure = failures.find(({ field }) => !INPUTS[field]);
  setText(byId("notice"), failure ? `${failure.message}${failure.passing ? " Trying again…" : ""}` : "");
  setText(byId("waiting"), waiting && !failure ? "Waiting for the server…" : "");
}
