// Holds the page's state, and joins its controls (panel), its map (stage) and the server.

import { Address } from "./address.js";
import { byId, guardDoubleClicks, setText } from "./dom.js";
import { Chips } from "./panel/chips.js";
import { drawControls, fillControls, listenToControls, offerUsers } from "./panel/controls.js";
import { Details } from "./panel/details.js";
import { drawProblems } from "./panel/problems.js";
import { Results } from "./panel/results.js";
import { SearchBox } from "./panel/searchbox.js";
import { Stock } from "./panel/stock.js";
import { loadWhy } from "./panel/why.js";
import { findHome, PEOPLES_SQUARE } from "./server/home.js";
import { Jobs } from "./server/jobs.js";
import { Service } from "./server/service.js";
import { Walk } from "./server/walk.js";
import { Camera, FIT_INSET } from "./stage/camera.js";
import { Framing, nearTheFirst } from "./stage/framing.js";
import { listenForGestures } from "./stage/gestures.js";
import { Sketch } from "./stage/sketch.js";
import { Stage } from "./stage/stage.js";
import { followsView, queryOf, stateOf } from "./state.js";
import { throttled } from "./timing.js";
import { hasClosed } from "./words.js";

/** @import {Point} from "./geo.js" */
/** @import {Resource} from "./server/answers.js" */
/** @import {State} from "./state.js" */

const [FRAME_MILLISECONDS, DRAG_MILLISECONDS, PAN_MILLISECONDS, COURIER_MILLISECONDS, CLOCK_MILLISECONDS] = [15, 50, 200, 1000, 2000];

let state = stateOf(new URLSearchParams());
/** The id of the result under the pointer. */
let pointed = "";
/** @type {Walk | undefined} */
let walk;
/** Stays at the foot of the map after what it is about has ended, until the next change. */
let lastHint = "";

const service = new Service();
const jobs = new Jobs({ changed: () => draw(), recovered: refresh });
const camera = new Camera();
const address = new Address(camera);
const framing = new Framing(camera);
const stage = new Stage(camera);
const sketch = new Sketch(camera, { state: () => state, change, drew: look });
const details = new Details(openPlace);
const stock = new Stock(service, { open: openPlace, wrote: refresh });
const chips = new Chips((category) => change({ category }));
const results = new Results(() => state, { open: openPlace, point, lengthened: () => search() });
const searchBox = new SearchBox({ typed, submitted });

const position = () => walk?.position ?? state.at ?? PEOPLES_SQUARE;

const drawStage = throttled(FRAME_MILLISECONDS, () => {
  sketch.draw();
  stage.draw({ position: position(), results, opened: details.resource, pointed, soldOut: stock.soldOut, walk, drawing: sketch.drawing, couriers: state.couriers });
  setText(byId("hint"), sketch.hint || walk?.status || lastHint);
});

const drawPanel = throttled(FRAME_MILLISECONDS, () => {
  drawControls(state);
  drawProblems(state, jobs);
  chips.draw(state.category);
  results.draw(position());
  stock.draw(details.resource);
});

function draw() {
  drawStage();
  drawPanel();
}

/** Adds a job that needs the position. @type {Jobs["add"]} */
const placedJob = (work, options) => jobs.add(async (signal) => state.at && work(signal), options);

const loadChips = placedJob((signal) => chips.load(service, state, camera.box(0), signal));
const loadClusters = placedJob((signal) => stage.clusters.load(service, state, camera, signal));
const loadSoldOut = placedJob((signal) => stock.load(camera.box(0), signal), { background: true });
const loadDemand = placedJob(async (signal) => state.inside && stage.backdrop.loadDemand(service, signal));
const count = placedJob((signal) => results.count(service, camera.box(0), signal), { background: true });
const suggest = placedJob((signal) => searchBox.suggest(service, state, signal), { background: true });
const askWhy = jobs.add((signal) => loadWhy(service, results.chosen.query, state.place, signal));
const search = placedJob(async (signal) => {
  await results.search(service, camera.box(0), signal);
  askWhy();
  const extent = followsView(state) ? [] : results.extent(position());
  if (framing.settle(state.q ? nearTheFirst(extent) : extent)) looked();
});
const loadDetails = jobs.add(async (signal) => {
  const before = details.resource?.id;
  await details.load(service, state, signal);
  const place = details.resource;
  // The details show at once, so their buttons must not wait for the next frame to be this place's.
  stock.draw(place);
  if (!place || place.id === before || camera.shows(place, 0)) return;
  camera.lookAt(place);
  looked();
});
const loadZones = placedJob(async (signal) => state.couriers && stage.couriers.loadZones(service, camera, signal), { background: true });
const followSoon = throttled(COURIER_MILLISECONDS, () => document.hidden || followCouriers());
const followCouriers = placedJob(async (signal) => {
  if (!state.couriers) return stage.couriers.stop();
  await stage.couriers.follow(service, camera, signal);
  followSoon();
}, { background: true });
const loadFences = jobs.add(async (signal) => {
  await stage.couriers.loadFences(service, signal);
  loadZones();
}, { background: true });
const loadHome = jobs.add(async (signal) => {
  const home = state.at ?? await findHome(service, signal);
  if (!state.at) visit(home);
});
const loadGeography = jobs.add(async (signal) => stage.backdrop.geography.read(await service.geography(signal)), { background: true });
const loadSettings = jobs.add(async (signal) => {
  const { base_map: baseMap, credit, users = [] } = await service.settings(signal);
  stage.backdrop.baseMap = baseMap;
  byId("credit").textContent = credit;
  offerUsers(users, change);
  if (!location.hash && users.length > 0) history.replaceState(null, "", `#${new URLSearchParams({ sort: "PERSONAL", user: users[0] })}`);
  if (!baseMap) loadGeography();
});

function loadList() {
  walk?.ask(queryOf(state, state.sort, camera.box(0)));
  search();
  count();
}

function loadView() {
  for (const load of [loadChips, loadClusters, loadSoldOut, loadDemand, loadZones, followCouriers]) load();
}

/** Asks the server again for all that the page shows. */
function refresh() {
  results.forgetCount();
  for (const load of [loadHome, loadList, loadView, loadDetails, draw]) load();
}

const loadAfterDrag = throttled(DRAG_MILLISECONDS, loadList);
const loadAfterPan = throttled(PAN_MILLISECONDS, () => {
  if (followsView(state)) loadList();
  loadView();
});

/** Follows any move of the camera. */
function looked() {
  address.write(state);
  loadAfterPan();
  drawStage();
}

/** Follows one that someone has made. */
function look() {
  framing.hold();
  looked();
}

/** Makes a change to the query, which Back undoes. @param {Partial<State>} changes @param {"stay" | "reveal" | "fit"} view */
function change(changes, view = "reveal") {
  Object.assign(state, { place: "" }, changes);
  lastHint = "";
  if (walk && state.similar) stopWalk("");
  address.write(state, Object.keys(changes).join());
  framing.expect(view);
  refresh();
}

/** The map keeps still while someone types. @param {string} q */
function typed(q) {
  change({ q, similar: "", literal: state.literal && q !== "" }, q ? "stay" : "reveal");
  suggest();
}

/** @param {string} q @param {Resource} [place] */
function submitted(q, place) {
  change({ q, similar: "", place: place?.id ?? "" }, q ? "fit" : "reveal");
}

/** @param {Point} to */
function moveTo(to) {
  Object.assign(state, { at: to, place: "", similar: "" });
  lastHint = "";
  walk?.jumpTo(to);
  address.write(state, "at");
  loadAfterDrag();
  loadDetails();
  looked();
}

/** Goes to a position, and fits the view to what is there. @param {Point} to */
function visit(to) {
  camera.lookAt(to);
  framing.expect("fit");
  if (state.at) return moveTo(to);
  state.at = to;
  loadList();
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
  drawStage();
}

/** Only the nearest and the best have a safe radius, so a walk begins with one of those. */
function startWalk() {
  if (!camera.shows(position(), 0)) camera.lookAt(position());
  results.tracked = true;
  walk = new Walk(service, position(), {
    moved(from, to) {
      if (camera.shows(from, FIT_INSET) && camera.follow(to, FIT_INSET)) looked();
      draw();
    },
    // Whatever else the page asks is about the last position that was sent, so that it gives away no other.
    answered(update) {
      state.at = { lat: update.lat, lon: update.lon };
      results.chosen.take(update, queryOf(state, state.sort, camera.box(0)));
      draw();
    },
    ended: (reason) => stopWalk(`The walk has ended: ${reason}.`),
  });
  change({ sort: state.sort === "BEST" ? "BEST" : "NEAREST", similar: "" }, "stay");
}

/** @param {string} lastWords */
function stopWalk(lastWords) {
  if (walk) state.at = walk.position;
  walk?.close();
  walk = undefined;
  results.tracked = false;
  lastHint = lastWords;
  refresh();
}

/** Shows what the address holds after its #. */
function openLink() {
  const link = address.read();
  state = link.state;
  if (link.hasView) framing.hold();
  else framing.expect("fit");
  if (state.at && !link.hasView) camera.lookAt(state.at);
  fillControls(state);
  walk?.jumpTo(state.at ?? PEOPLES_SQUARE);
  lastHint = link.badPosition ? "The link's position is not a latitude and a longitude." : "";
  refresh();
}

function measure() {
  camera.width = byId("map").clientWidth;
  camera.height = byId("map").clientHeight;
  loadAfterPan();
  draw();
}

/** @type {Record<string, () => void>} */
const clicks = {
  fit() {
    framing.fit(results.extent(position()));
    looked();
  },
  "search-here"() {
    framing.hold();
    moveTo(camera.centre);
  },
  close: () => openPlace(""),
  literal: () => change({ literal: !state.literal }),
  "find-similar": () => change({ similar: state.place, q: "" }),
  couriers: () => change({ couriers: !state.couriers }, "stay"),
  similar: () => change({ similar: "" }),
  walk: () => (walk ? stopWalk(walk.saving) : startWalk()),
  pause() {
    if (walk) walk.paused = !walk.paused;
    draw();
  },
};
for (const [id, act] of Object.entries(clicks)) byId(id).addEventListener("click", act);
byId("why").addEventListener("toggle", askWhy);
guardDoubleClicks();
listenForGestures(camera, { position, moveTo, looked: look, open: openPlace, addCorner: (corner) => sketch.add(corner) });
listenToControls({
  change, visit, draw,
  useKey(key) {
    service.key = key;
    loadFences();
    stopWalk("");
  },
});

await loadSettings();
measure();
openLink();
loadFences();
new ResizeObserver(measure).observe(byId("map"));
addEventListener("popstate", openLink);
// Others may have written while the page was out of sight.
const catchUp = throttled(PAN_MILLISECONDS, () => walk || document.hidden || refresh());
for (const event of ["focus", "visibilitychange"]) addEventListener(event, catchUp);
setInterval(() => results.chosen.results.some(hasClosed) && catchUp(), CLOCK_MILLISECONDS);
