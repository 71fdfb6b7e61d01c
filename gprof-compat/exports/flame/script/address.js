// The view, which lives in the address. Every change goes through go(), and all drawing follows it.
import { NONE, isComparison, profile } from "./profile.js";

const DEFAULTS = {
  view: "flame",
  time: profile.options.wall ? "elapsed" : "cpu",
  without: profile.options.without.join(), // reasons for waiting, with commas
  process: "",
  thread: "",
  region: "",
  inline: profile.options.inline ? "on" : "off",
  widths: "new",
  zoom: "", // the keys of the functions on the way to a frame, with dots
  callers: "", // the same, for the sandwich's callers
  function: "",
  search: "",
  sort: isComparison ? "cause" : "self",
  table: "whole",
};

/** @typedef {typeof DEFAULTS} View */

const FIELDS = /** @type {(keyof View)[]} */ (Object.keys(DEFAULTS));

/** @type {Partial<Record<keyof View, string[]>>} */
const CHOICES = {
  view: ["flame", "inverted", "sandwich", "source"],
  time: ["cpu", "elapsed"],
  inline: ["on", "off"],
  widths: isComparison ? ["new", "old"] : [],
  sort: isComparison ? ["cause", "self", "self-change", "total", "total-change", "calls", "calls-change"]
                     : ["self", "total", "calls", "per-call"],
  table: ["whole", "zoom"],
};

// Browsers refuse a page that rewrites its address as often as a held key repeats.
const REWRITE_MILLISECONDS = 100;

export const view = { ...DEFAULTS };
let pendingRewrite = 0;
let drawView = () => {};

function viewAsAddress() {
  const fields = FIELDS.filter((field) => view[field] !== DEFAULTS[field]);
  return `#${new URLSearchParams(fields.map((field) => [field, view[field]]))}`;
}

function cancelRewrite() {
  clearTimeout(pendingRewrite);
  pendingRewrite = 0;
}

function rewriteAddress() {
  cancelRewrite();
  history.replaceState(null, "", viewAsAddress());
}

/**
 * A person who edits the address writes a function's name in place of its key.
 * @param {string} typed
 */
function keyOfTyped(typed) {
  if (!typed || functionWithKey(typed) !== NONE) return typed;
  const fn = profile.functions.label.findIndex((label) => label === typed || label.startsWith(`${typed}(`));
  return fn === NONE ? typed : keyOf(fn);
}

/**
 * One word stands for a reason, as in --without-wait.
 * @param {string} typed
 */
function reasonOfTyped(typed) {
  const word = typed.trim().toLowerCase();
  return profile.labels.find(({ wait }) => wait?.split(" ").includes(word))?.wait ?? typed;
}

function readAddress() {
  cancelRewrite();
  const given = new URLSearchParams(location.hash.slice(1));
  for (const field of FIELDS) {
    const value = given.get(field), choices = CHOICES[field];
    view[field] = (choices ? choices.find((choice) => choice === value?.toLowerCase()) : value) ?? DEFAULTS[field];
  }
  view.function = keyOfTyped(view.function);
  view.without = view.without.split(",").map(reasonOfTyped).join();
  drawView();
}

/**
 * Changes the view, as a step that Back undoes.
 * @param {Partial<View>} changes
 */
export function go(changes) {
  if (FIELDS.every((field) => (changes[field] ?? view[field]) === view[field])) return;
  if (pendingRewrite) rewriteAddress();
  Object.assign(view, changes);
  history.pushState(null, "", viewAsAddress());
  drawView();
}

/**
 * Changes the view within the present step, as each letter of a search does.
 * @param {Partial<View>} changes
 */
export function adjust(changes) {
  Object.assign(view, changes);
  if (!pendingRewrite) pendingRewrite = setTimeout(rewriteAddress, REWRITE_MILLISECONDS);
  drawView();
}

/** @param {() => void} draw Called now, and whenever the view changes. */
export function followAddress(draw) {
  drawView = draw;
  addEventListener("popstate", readAddress);
  readAddress();
}

const keys = Uint32Array.from(profile.functions.key);

/** @param {number} fn */
export const keyOf = (fn) => keys[fn].toString(36);

/** @param {string} key */
export const functionWithKey = (key) => (key ? keys.indexOf(parseInt(key, 36)) : NONE);
