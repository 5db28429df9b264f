// Holds the page's state, and joins its controls, the server, the map and the lists.

import { Address } from "./address.js";
import { Backdrop } from "./backdrop.js";
import { Camera, FIT_INSET } from "./camera.js";
import { Chips } from "./chips.js";
import { Clusters } from "./clusters.js";
import { drawControls, fillControls, listenToControls } from "./controls.js";
import { Details } from "./details.js";
import { byId, reveal } from "./dom.js";
import { distance } from "./geo.js";
import { listenForGestures } from "./gestures.js";
import { findHome, PEOPLES_SQUARE } from "./home.js";
import { List } from "./list.js";
import { describe, drawOthers, drawPins, drawPrefixes, drawSoldOut, drawTrail } from "./marks.js";
import { failureOf, instead, NO_KEY, Service } from "./service.js";
import { KINDS, Sketch } from "./sketch.js";
import { hasShape, queryOf, SORTS, stateOf } from "./state.js";
import { Stock } from "./stock.js";
import { latest, throttled } from "./timing.js";
import { Walk } from "./walk.js";

/** @import {Point} from "./geo.js" */
/** @import {Failure} from "./service.js" */
/** @import {State} from "./state.js" */

const COMPARED = ["NEAREST", "BEST", "PERSONAL"];
const FRAME_MILLISECONDS = 15;
const DRAG_MILLISECONDS = 50;
const PAN_MILLISECONDS = 200;
const WALK_MILLISECONDS = 500;
const WAITING_MILLISECONDS = 400;
const RETRY_MILLISECONDS = 2000;

const service = new Service();
const camera = new Camera();
const address = new Address(camera);
const backdrop = new Backdrop(camera);
const clusters = new Clusters();
const sketch = new Sketch();
const details = new Details();
const stock = new Stock(service, openPlace);
const chips = new Chips((name) => change({ category: state.category.includes(name) ? state.category.filter((other) => other !== name) : [...state.category, name] }));
const lists = SORTS.map((sort) => new List(sort, { open: openPlace, point }));

let state = stateOf(new URLSearchParams());
/** The id of the result under the pointer. */
let pointed = "";
/** What the camera does about the next results. @type {"stay" | "reveal" | "fit"} */
let framing = "stay";
let retry = 0;
/** @type {Walk | undefined} */
let walk;
/** Stays at the foot of the map after what it is about has ended. */
let lastHint = "";

const position = () => state.at ?? PEOPLES_SQUARE;
const chosenList = () => lists[SORTS.indexOf(state.sort)];
const shownLists = () => lists.filter(({ sort }) => sort === state.sort || (state.compare && !state.similar && COMPARED.includes(sort)));
const followsView = () => state.sort === "CHEAPEST" && !hasShape(state);
/** @param {List} list */
const queryFor = (list) => queryOf(state, list.sort, camera.box(0));
/** @param {string} text */
const notify = (text) => (byId("notice").textContent = text);

const draw = throttled(FRAME_MILLISECONDS, () => {
  const [at, chosen, shown] = [position(), chosenList(), shownLists()];
  // Inside its circle a phone keeps the set, and puts it in order itself.
  if (walk && !state.q && state.route.length === 0) lists[0].results.sort((a, b) => distance(at, a.resource) - distance(at, b.resource));
  backdrop.draw();
  clusters.draw(camera);
  sketch.draw(camera, state);
  drawPrefixes(camera, chosen.explanation);
  drawTrail(camera, walk?.trail ?? []);
  drawSoldOut(camera, stock.soldOut);
  drawOthers(camera, shown.filter((list) => list !== chosen).map((list) => [list.sort, list.results]), pointed);
  drawPins(camera, at, chosen.sort, chosen.results, state.place || pointed);
  for (const list of lists) {
    list.element.hidden = !shown.includes(list);
    list.draw(state, at);
  }
  chips.draw(state.category);
  stock.draw();
  drawControls(state);
  byId("work").textContent = chosen.explanation ? describe(chosen.explanation) : "";
  byId("walk").textContent = walk ? "Stop" : "Play a walk";
  byId("pause").textContent = walk?.paused ? "Walk on" : "Stand still";
  reveal(byId("pause"), walk !== undefined, byId("walk"));
  byId("hint").textContent = sketch.hint || walk?.status || lastHint;
});

/** @param {AbortSignal} signal @returns {Promise<Failure | undefined>} */
async function fillLists(signal) {
  try {
    if (!state.at) {
      state.at = await findHome(service, signal);
      camera.lookAt(state.at);
      framing = "fit";
    }
  } catch (error) {
    return chosenList().fail(failureOf(error));
  }
  // Similar places are those around the place itself.
  const asked = { ...(state.similar ? {} : state.at), explain: state.inside };
  const failures = await Promise.all(shownLists().map((list) => list.search(service, { ...queryFor(list), ...asked }, signal)));
  return failures.find(Boolean);
}

const search = latest(async (signal) => {
  clearTimeout(retry);
  const waiting = setTimeout(() => (byId("waiting").textContent = "Waiting for the server…"), WAITING_MILLISECONDS);
  const failure = await fillLists(signal).finally(() => clearTimeout(waiting));
  byId("waiting").textContent = "";
  notify(failure ? `${failure.message}${failure.passing ? " Trying again…" : ""}` : "");
  if (failure?.status === NO_KEY) byId("key-form").hidden = false;
  if (failure?.passing) retry = setTimeout(refresh, RETRY_MILLISECONDS);
  if (!failure) frame();
  draw();
});

const loadView = latest(async (signal) => {
  if (!state.at) return;
  await Promise.all([
    clusters.load(service, state, camera, signal),
    chips.load(service, state, camera.box(0), signal),
    state.inside && backdrop.loadDemand(service, signal),
  ]);
  draw();
});

const loadDetails = latest(async (signal) => {
  const resource = state.place ? await service.resource(state.place, signal).catch(instead(undefined)) : undefined;
  if (resource) stock.note(resource, resource.available);
  details.show(resource);
  draw();
});

/** Asks the server again for all that the page shows. */
function refresh() {
  search();
  loadView();
  loadDetails();
  draw();
}

const searchAfterDrag = throttled(DRAG_MILLISECONDS, search);
const searchOnFoot = throttled(WALK_MILLISECONDS, search);
const loadAfterPan = throttled(PAN_MILLISECONDS, () => {
  if (followsView()) search();
  loadView();
});

function looked() {
  address.write(state);
  loadAfterPan();
  draw();
}

function fit() {
  const places = shownLists().flatMap((list) => list.results.map((result) => result.resource));
  camera.fit([...places, ...state.area, ...state.route, ...(state.similar && places.length > 0 ? [] : [position()])]);
  looked();
}

/** Brings new results into view, if they were asked for in a way that needs it. */
function frame() {
  const someHidden = chosenList().results.some(({ resource }) => !camera.shows(resource, FIT_INSET / 2));
  const wanted = framing === "fit" || (framing === "reveal" && someHidden);
  framing = "stay";
  if (wanted && !followsView()) fit();
}

/** Makes a change to the query, which Back undoes. @param {Partial<State>} changes */
function change(changes) {
  Object.assign(state, { place: "" }, changes);
  address.write(state, Object.keys(changes).join());
  framing = "reveal";
  askWalk();
  refresh();
}

/** @param {Point} to */
function moveTo(to) {
  state.at = to;
  walk?.jumpTo(to);
  address.write(state, "at");
  searchAfterDrag();
  looked();
}

/** @param {string} id */
function openPlace(id) {
  state.place = id;
  address.write(state, `place ${id}`);
  loadDetails();
}

/** @param {string} id */
function point(id) {
  pointed = id;
  draw();
}

/** @param {boolean} available */
async function setAvailability(available) {
  const place = details.resource;
  if (!place || place.available === available || stock.writing) return;
  const problem = await stock.set(place, available);
  if (problem) {
    notify(problem);
    return;
  }
  // The button changes at once, or a tap before the place is read again would write twice.
  if (details.resource?.id === place.id) details.show({ ...details.resource, available });
  refresh();
}

/** Only the nearest and the best have a safe radius, so only they can be tracked with a saving. */
function askWalk() {
  const tracked = state.sort === "BEST" ? chosenList() : lists[0];
  for (const list of lists) list.tracked = walk !== undefined && list === tracked && !state.similar;
  walk?.ask(queryOf({ ...state, similar: "" }, tracked.sort, camera.box(0)));
}

function startWalk() {
  walk = new Walk(service, position(), {
    moved(to) {
      state.at = to;
      if (camera.follow(to, FIT_INSET)) looked();
      searchOnFoot();
      draw();
    },
    listed(results) {
      const list = lists.find(({ tracked }) => tracked);
      if (list) list.results = results;
    },
    told: draw,
    ended: (reason) => stopWalk(`The walk has ended: ${reason}.`),
  });
  change({ sort: state.sort === "BEST" ? "BEST" : "NEAREST", similar: "" });
}

/** @param {string} lastWords */
function stopWalk(lastWords) {
  walk?.close();
  walk = undefined;
  lastHint = lastWords;
  askWalk();
  refresh();
}

/** Shows what the address holds after its #. */
function openLink() {
  const link = address.read();
  state = link.state;
  if (state.at && !link.hasView) {
    camera.lookAt(state.at);
    framing = "fit";
  }
  fillControls(state);
  walk?.jumpTo(position());
  askWalk();
  refresh();
  if (link.badPosition) lastHint = "The link's position is not a latitude and a longitude.";
}

function measure() {
  camera.width = byId("map").clientWidth;
  camera.height = byId("map").clientHeight;
  loadAfterPan();
  draw();
}

const { base_map: baseMap, credit, users = [] } = await service.settings();
backdrop.baseMap = baseMap;
byId("credit").textContent = credit;
byId("lists").append(...lists.map((list) => list.element));

listenToControls(users, {
  change,
  notify,
  visit(to) {
    camera.lookAt(to);
    framing = "fit";
    moveTo(to);
  },
  useKey(key) {
    service.key = key;
    stopWalk("");
  },
});
listenForGestures(camera, {
  position,
  moveTo,
  looked,
  open: openPlace,
  addCorner(corner) {
    draw();
    return sketch.add(corner);
  },
});
/** @type {Record<string, () => void>} */
const clicks = {
  fit,
  close: () => openPlace(""),
  sell: () => setAvailability(false),
  restock: () => setAvailability(true),
  "find-similar": () => change({ similar: state.place }),
  walk: () => (walk ? stopWalk(walk.saving) : startWalk()),
  pause: () => walk?.togglePause(),
};
for (const [id, act] of Object.entries(clicks)) byId(id).addEventListener("click", act);
for (const kind of KINDS) byId(`draw-${kind}`).addEventListener("click", () => change(sketch.press(kind, state)));
addEventListener("popstate", openLink);
new ResizeObserver(measure).observe(byId("map"));

if (!location.hash && users.length > 0) history.replaceState(null, "", `#${new URLSearchParams({ sort: "PERSONAL", user: users[0] })}`);
measure();
openLink();
