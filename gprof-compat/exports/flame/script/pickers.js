// The choices of process, thread, region and reasons for waiting, each with its share.
import { go, view } from "./address.js";
import { byId, element, fill, selectAll } from "./dom.js";
import { formatAmount, formatShare } from "./format.js";
import { isComparison, profile } from "./profile.js";
import { PICKERS, isSelected, reasonOf, reasonsLeftOut, remembered, selection, showsWaiting } from "./selection.js";

/** @typedef {import("./selection.js").Picker} Picker */

const ALL_OF = { process: "All processes", thread: "All threads", region: "All regions, or none" };
const KEPT_START = 60, KEPT_END = 30;
const collator = new Intl.Collator("en", { numeric: true });

/**
 * A command line can be very long. Its end is the process's ID.
 * @param {string} text
 */
const shortened = (text) =>
  (text.length > KEPT_START + KEPT_END ? `${text.slice(0, KEPT_START)}…${text.slice(-KEPT_END)}` : text);

const timeByLabels = new Float64Array(profile.labels.length);
profile.samples.labels.forEach((labels, sample) => (timeByLabels[labels] += profile.samples.amount[sample]));

/**
 * The time of each value, under all choices but the one between those values.
 * @param {Picker | "without"} choice
 * @param {(labels: import("./profile.js").Labels) => string[]} valuesOf
 */
function sumByValue(choice, valuesOf) {
  /** @type {Map<string, number>} */
  const times = new Map();
  let whole = 0;
  profile.labels.forEach((labels, index) => {
    const time = !labels.isOld && isSelected(labels, choice) ? timeByLabels[index] : 0;
    for (const value of valuesOf(labels)) times.set(value, (times.get(value) ?? 0) + time);
    whole += time;
  });
  return { times, whole };
}

/**
 * Regions nest, and threads and processes are grouped by name.
 * @param {Picker} picker
 * @returns {[string, number][]} Values with their depths.
 */
function listChoices(picker) {
  /** @type {Map<string, Set<string>>} */
  const inner = new Map([["", new Set()]]);
  for (const labels of profile.labels.filter(({ isOld }) => !isOld)) {
    // IDs differ from one run to the next.
    const values = isComparison && picker !== "region" ? labels[picker].slice(0, 1) : labels[picker];
    values.forEach((value, depth) => {
      inner.get(depth ? values[depth - 1] : "")?.add(value);
      if (!inner.has(value)) inner.set(value, new Set());
    });
  }
  /** @type {(outer: string, depth: number) => [string, number][]} */
  const list = (outer, depth) => [...(inner.get(outer) ?? [])].sort(collator.compare).flatMap((value) => {
    const within = list(value, depth + 1), isNeedless = picker !== "region" && within.length === 1;
    return isNeedless ? [[within[0][0], depth]] : [[value, depth], ...within];
  });
  return list("", 0);
}

/** @param {Picker} picker */
function drawPicker(picker) {
  const select = /** @type {HTMLSelectElement} */ (byId(picker)), choices = listChoices(picker);
  const { times, whole } = sumByValue(picker, (labels) => labels[picker]);
  const fixed = picker === "process" ? null : profile.options[picker];
  if (view[picker] && !choices.some(([value]) => value === view[picker])) choices.push([view[picker], 0]);
  const options = choices.map(([value, depth]) => {
    const time = times.get(value), share = time === undefined ? "not in this profile" : formatShare(time, whole);
    return new Option(`${"\u2003".repeat(depth)}${shortened(value)} · ${share}`, value);
  });
  fill(select, [new Option(fixed === null ? ALL_OF[picker] : `Only --${picker} ${fixed}`, ""), ...options]);
  select.value = view[picker];
  select.hidden = fixed === null && !view[picker] && choices.length < (picker === "region" ? 1 : 2);
  select.classList.toggle("narrowed", fixed !== null || Boolean(view[picker]));
}

function drawReasons() {
  const { times } = sumByValue("without", (labels) => [reasonOf(labels)]);
  const focused = selectAll("#reasons button").findIndex((button) => button === document.activeElement);
  const buttons = [...times].sort(([, a], [, b]) => b - a).map(([reason, time]) => {
    const button = element("button", "", `${reason} ${formatAmount(time)}`);
    const others = reasonsLeftOut().filter((each) => each !== reason), isShown = !reasonsLeftOut().includes(reason);
    button.setAttribute("aria-pressed", String(isShown));
    button.title = isShown ? "Leave this time out" : "Include this time";
    button.addEventListener("click", () => go({ without: (isShown ? [...others, reason] : others).join() }));
    return button;
  });
  byId("reasons").replaceChildren("Time by reason:", ...buttons);
  byId("reasons").hidden = !showsWaiting();
  buttons[focused]?.focus();
}

export const drawPickers = remembered(() => [selection()], () => {
  PICKERS.forEach(drawPicker);
  drawReasons();
});

export function listenToPickers() {
  for (const picker of PICKERS) {
    const select = /** @type {HTMLSelectElement} */ (byId(picker));
    select.addEventListener("change", () => go({ [picker]: select.value }));
  }
}
