// The table's columns: which there are, what they sort by, and their cells.
import { view } from "./address.js";
import { callsChange, changeCell, timeChange, unknownCalls } from "./changes.js";
import { element } from "./dom.js";
import { formatAmount, formatCount, formatPerCall, formatShare } from "./format.js";
import { zoomedFrame } from "./frames.js";
import { NONE, hasUncounted, isComparison, isEverUncounted, profile } from "./profile.js";
import { causes, remembered, selection } from "./selection.js";
import { withTotals } from "./stacks.js";
import { sumByFunction } from "./sums.js";

/**
 * @typedef {object} Column
 * @property {string} id
 * @property {string} title
 * @property {(fn: number) => number} value
 * @property {(fn: number) => HTMLElement} cell
 */

/**
 * An amount and its share, over a bar.
 * @param {number} amount
 * @param {number} whole
 */
export function amountCell(amount, whole) {
  const cell = element("span", "amount");
  if (!amount) return cell;
  cell.append(formatAmount(amount), " ", element("span", "share", formatShare(amount, whole)));
  cell.style.setProperty("--share", formatShare(amount, whole));
  return cell;
}

/**
 * @param {bigint} calls
 * @param {number} callee
 */
export const callsCell = (calls, callee) =>
  (profile.functions.uncounted[callee] ? unknownCalls() : element("span", "count", calls ? formatCount(calls) : ""));

/** The frame that the table is narrowed to, if any. */
export function followedFrame() {
  const frame = view.table === "zoom" ? zoomedFrame() : null;
  return frame && frame.fn !== NONE ? frame : null;
}

export const tableSums = remembered(() => [selection(), followedFrame()], () => {
  const { tree, main, other } = selection(), frame = followedFrame();
  /** @param {import("./selection.js").Part} part */
  const sum = (part) =>
    (frame && part.whole ? sumByFunction(tree, withTotals(tree, frame.narrow(part.nodes.self))) : part.functions);
  // A call is counted by caller and callee, not by stack, so a zoom has no calls of its own.
  const hasCalls = !frame && (Boolean(main.allCalls || other.allCalls) || hasUncounted);
  return { now: sum(main), old: sum(other), hasCalls };
});

export const tableColumns = remembered(() => [tableSums()], () => {
  const { main, other } = selection(), { now, old, hasCalls } = tableSums(), { uncounted } = profile.functions;
  /** @type {Column[]} */
  const columns = [];
  /** @param {string} id @param {string} title @param {Column["value"]} value @param {Column["cell"]} cell */
  const add = (id, title, value, cell) => columns.push({ id, title, value, cell });
  /** @param {"self" | "total"} kind @param {string} title */
  const addTime = (kind, title) => {
    const [times, oldTimes] = [now[kind], old[kind]];
    add(kind, title, (fn) => times[fn], (fn) => amountCell(times[fn], main.whole));
    if (!isComparison) return;
    add(`${kind}-change`, "Change", (fn) => Math.abs(times[fn] - oldTimes[fn]),
        (fn) => timeChange(times[fn], oldTimes[fn]));
  };
  const diff = followedFrame() ? null : causes();
  if (diff) {
    add("cause", "Explains", (fn) => diff.rank[fn], (fn) => {
      const row = diff.function.length - diff.rank[fn];
      return changeCell(diff.explains[row] ?? 0, Boolean(diff.isChance[row]));
    });
  }
  addTime("self", "Self");
  if (profile.hasStacks) addTime("total", "Total");
  if (!hasCalls) return columns;
  /** @param {number} fn */
  const calls = (fn) => (uncounted[fn] ? 0n : main.calls[fn]);
  add("calls", "Calls", (fn) => Number(calls(fn)), (fn) => callsCell(main.calls[fn], fn));
  if (isComparison) {
    add("calls-change", "Change", (fn) => (isEverUncounted(fn) ? 0 : Math.abs(Number(calls(fn) - other.calls[fn]))),
        (fn) => callsChange(calls(fn), other.calls[fn], fn));
  } else {
    add("per-call", profile.hasStacks ? "Total/call" : "Self/call",
        (fn) => (calls(fn) ? now.total[fn] / Number(calls(fn)) : 0),
        (fn) => element("span", "faint", formatPerCall(now.total[fn], calls(fn))));
  }
  return columns;
});

export function sortedColumn() {
  const withId = (/** @type {string} */ id) => tableColumns().find((column) => column.id === id);
  return withId(view.sort) ?? withId("self-change") ?? tableColumns()[0];
}
