// Joins the page's inputs to its state, both ways.

import { button, byId, input, reveal } from "../dom.js";
import { formatPoint, parsePoint } from "../geo.js";
import { TICKED, TYPED } from "../state.js";
import { stayOf } from "../stay.js";

/** @import {Point} from "../geo.js" */
/** @import {Sort, State} from "../state.js" */
/**
 * @typedef {object} Page
 * @property {(changes: Partial<State>) => void} change
 * @property {(position: Point) => void} visit
 * @property {(key: string) => void} useKey
 * @property {() => void} draw
 */

/** @param {string} id @param {boolean} shown */
function expand(id, shown) {
  reveal(byId(id), shown, byId(`show-${id}`));
  byId(`show-${id}`).setAttribute("aria-expanded", String(shown));
}

/** @param {Page} page */
export function listenToControls(page) {
  // Half a filter is an error, so these wait until they are whole. The search box does not.
  for (const name of TYPED.filter((name) => name !== "q")) input(name).addEventListener("change", () => page.change({ [name]: input(name).value }));
  for (const name of TICKED) input(name).addEventListener("change", () => page.change({ [name]: input(name).checked }));
  for (const id of ["dates", "more"]) byId(`show-${id}`).addEventListener("click", () => expand(id, Boolean(byId(id).hidden)));
  // Half a date makes no change.
  byId("dates").addEventListener("focusout", page.draw);
  byId("sorts").addEventListener("change", (event) => {
    page.change({ sort: /** @type {Sort} */ (/** @type {HTMLInputElement} */ (event.target).value) });
  });
  input("position").addEventListener("change", () => {
    const typed = parsePoint(input("position").value);
    input("position").dataset.refused = typed ? "" : "true";
    if (typed) page.visit(typed);
    page.draw();
  });
  byId("key-form").addEventListener("submit", (event) => {
    event.preventDefault();
    page.useKey(input("key").value.trim());
  });
}

/** @param {string[]} users @param {Page["change"]} change */
export function offerUsers(users, change) {
  byId("people").replaceChildren(...users.map((user) => button(user, () => change({ user, sort: "PERSONAL" }))));
}

/** Fills the inputs from a state that did not come from them, and opens the groups that it uses. @param {State} state */
export function fillControls(state) {
  for (const name of TYPED) input(name).value = state[name];
  for (const name of TICKED) input(name).checked = state[name];
  if (state.from || state.to || state.guests) expand("dates", true);
  if (state.filter || state.covering) expand("more", true);
}

/** Shows the parts of the state that anything may change. @param {State} state */
export function drawControls(state) {
  const [field, position] = [input("position"), state.at ? formatPoint(state.at) : ""];
  // What was mistyped stays, beside its message, until the position moves.
  if (document.activeElement !== field && field.dataset.shown !== position) {
    field.value = field.dataset.shown = position;
    field.dataset.refused = "";
  }
  for (const name of /** @type {const} */ (["q", "user"])) {
    if (document.activeElement !== input(name)) input(name).value = state[name];
  }
  for (const radio of byId("sorts").querySelectorAll("input")) {
    radio.checked = radio.value === state.sort;
    /** @type {HTMLElement} */ (radio.parentElement).hidden = radio.value === "ALONG_ROUTE" && state.route.length === 0;
  }
  for (const chip of byId("people").children) chip.setAttribute("aria-pressed", String(chip.textContent === state.user.trim()));
  byId("sorts").hidden = state.similar !== "";
  byId("people").hidden = state.similar !== "" || (state.sort !== "PERSONAL" && !state.compare);
  byId("show-dates").classList.toggle("active", stayOf(state) !== undefined);
  byId("show-more").classList.toggle("active", state.filter !== "" || state.covering);
  reveal(byId("similar"), state.similar !== "", byId("show-more"));
}
