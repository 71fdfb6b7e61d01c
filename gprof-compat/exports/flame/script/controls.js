// The tabs, switches and search box, and the keys that reach them.
import { adjust, go, view } from "./address.js";
import { copyName } from "./details.js";
import { byId, isPlainKey, selectAll } from "./dom.js";
import { isNamed } from "./names.js";
import { toFunction, toView } from "./navigation.js";
import { hasInlined, hasWaiting, isComparison } from "./profile.js";
import { sortByNextColumn, tableRows } from "./table.js";

const MATCHES_WEIGHED = 200;

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));

/** @param {HTMLElement} button It sets data-field to data-value, or back to any data-else. */
const fieldOf = (button) => /** @type {keyof import("./address.js").View} */ (button.dataset.field);

/** @param {HTMLElement} button */
function pressSwitch(button) {
  const field = fieldOf(button), { value = "", else: otherwise = value } = button.dataset;
  go(field === "view" ? toView(value) : { [field]: view[field] === value ? otherwise : value });
}

export function drawControls() {
  for (const button of selectAll("[data-field]"))
    button.setAttribute("aria-pressed", String(view[fieldOf(button)] === button.dataset.value));
  if (searchBox.value !== view.search) searchBox.value = view.search;
  byId("reset").hidden = !(view.zoom || view.callers) || view.view === "source";
}

const resetZoom = () => go({ zoom: "", callers: "" });

/** @param {string} id */
const showDialog = (id) => /** @type {HTMLDialogElement} */ (byId(id)).showModal();

/** @param {string} selector */
const focusOn = (selector) => selectAll(selector).find((each) => each.offsetParent)?.focus();

/** @param {string} field */
function pressOtherSwitch(field) {
  const buttons = selectAll(`[data-field=${field}]`).filter((button) => button.offsetParent);
  (buttons.find((button) => button.getAttribute("aria-pressed") === "false") ?? buttons[0])?.click();
}

/** @param {string} name */
function showView(name) {
  go(toView(name));
  focusOn("#graph, #source");
}

/** @type {Record<string, (() => unknown) | undefined>} */
const KEYS = {
  1: () => showView("flame"),
  2: () => showView("inverted"),
  3: () => showView("sandwich"),
  4: () => showView("source"),
  "/": () => {
    searchBox.focus();
    searchBox.select();
  },
  g: () => focusOn(document.activeElement === byId("graph") ? "#caller-graph" : "#graph, #source"),
  f: () => focusOn("#table"),
  c: () => focusOn("#neighbours"),
  p: () => focusOn("#process"),
  t: () => focusOn("#thread"),
  r: () => focusOn("#region"),
  w: () => focusOn("#reasons button"),
  e: () => pressOtherSwitch("time"),
  i: () => pressOtherSwitch("inline"),
  o: () => pressOtherSwitch("widths"),
  z: () => pressOtherSwitch("table"),
  s: sortByNextColumn,
  y: copyName,
  n: () => showDialog("notes"),
  "?": () => showDialog("help"),
  Escape: () => (byId("reset").hidden ? go({ search: "" }) : resetZoom()),
};

/** Of "main" and "domain", it is the former, even if the latter has more time. */
function bestMatch() {
  const rows = tableRows();
  const leaders = Array.from({ length: Math.min(rows.length, MATCHES_WEIGHED) }, (_, index) => rows.at(index));
  return leaders.find((fn) => isNamed(fn, view.search)) ?? leaders[0];
}

/** @param {KeyboardEvent} event */
function pressInSearch(event) {
  if (event.key === "Escape") go({ search: "" });
  else if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  else if (tableRows().length) go(toFunction(bestMatch()));
  event.preventDefault();
  byId("table").focus();
}

/** @param {KeyboardEvent} event */
function pressAnywhere(event) {
  if (!isPlainKey(event) || event.isComposing || document.querySelector("dialog[open]")) return;
  const action = KEYS[event.key];
  if (event.target === searchBox) {
    pressInSearch(event);
  } else if (action) {
    event.preventDefault();
    action();
  }
}

export function listenToControls() {
  byId("times").hidden = !hasWaiting;
  byId("widths").hidden = !isComparison;
  byId("inline").hidden = !hasInlined;
  for (const button of selectAll("[data-field]")) button.addEventListener("click", () => pressSwitch(button));
  byId("reset").addEventListener("click", resetZoom);
  for (const id of ["notes", "help"]) {
    byId(`show-${id}`).addEventListener("click", () => showDialog(id));
    byId(id).addEventListener("click", ({ target }) => target instanceof HTMLDialogElement && target.close());
  }
  // A search is one step back, however many letters it has.
  searchBox.addEventListener("input", () => (view.search ? adjust : go)({ search: searchBox.value }));
  addEventListener("keydown", pressAnywhere);
}
