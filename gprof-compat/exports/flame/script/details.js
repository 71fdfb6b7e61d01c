// The chosen function: its whole name, its numbers, its callers and its callees.
import { go, view } from "./address.js";
import { callsChange, timeChange } from "./changes.js";
import { amountCell, callsCell } from "./columns.js";
import { byId, element, fill, isPlainKey, selectAll } from "./dom.js";
import { formatCalls, formatCount, formatPart } from "./format.js";
import { nameElement } from "./names.js";
import { toFunction } from "./navigation.js";
import { NONE, isComparison, moduleOf, profile } from "./profile.js";
import { chosenFunction, inlinedFunctions, remembered, selection } from "./selection.js";
import { Flow, entryIn, sumNeighbours } from "./sums.js";

const FIRST_NEIGHBOURS = 40;

/** @param {number} fn */
function describeFunction(fn) {
  const { main, other } = selection(), { self, total } = main.functions;
  const facts = [`self ${formatPart(self[fn], main.whole)}`];
  if (profile.hasStacks) facts.push(`total ${formatPart(total[fn], main.whole)}`);
  if (!isComparison && other.functions.total[fn])
    facts.push(`waiting ${formatPart(other.functions.total[fn], main.whole)}`);
  if (profile.functions.uncounted[fn]) facts.push("calls not counted");
  else if (main.calls[fn]) facts.push(formatCalls(main.calls[fn]));
  if (inlinedFunctions()[fn]) facts.push("no call is counted where it is inlined");
  return [...facts, moduleOf(fn)].filter(Boolean).join(" · ");
}

/**
 * @param {"callers" | "callees"} side
 * @param {Map<number, Flow>} flows
 * @param {Map<number, Flow>} oldFlows
 * @param {number} limit
 */
function drawNeighbours(side, flows, oldFlows, limit) {
  for (const fn of oldFlows.keys()) entryIn(flows, fn, Flow);
  const sorted = [...flows].sort(([, a], [, b]) => b.total - a.total || Number(b.calls - a.calls));
  const rows = sorted.slice(0, limit).map(([fn, flow]) => {
    const old = oldFlows.get(fn) ?? new Flow(), callee = side === "callees" ? fn : chosenFunction();
    const time = amountCell(profile.hasStacks ? flow.total : 0, selection().main.whole);
    const calls = callsCell(flow.calls, callee);
    const cells = isComparison
      ? [time, timeChange(flow.total, old.total), calls, callsChange(flow.calls, old.calls, callee)]
      : [time, calls];
    const row = element("button", "row", ...cells, nameElement(fn, side === "callees" && flow.isInlined));
    row.addEventListener("click", () => go(toFunction(fn)));
    return row;
  });
  if (sorted.length > limit) {
    rows.push(element("button", "more", `Show more of the ${formatCount(sorted.length)}`));
    rows[limit].addEventListener("click", () => {
      drawNeighbours(side, flows, oldFlows, limit * 5);
      selectAll("button", byId(side))[limit].focus();
    });
  }
  for (const row of rows) row.tabIndex = -1;
  fill(byId(side), rows.length ? rows : [element("p", "empty", "None")]);
  return sorted.reduce((most, [, flow]) => (flow.calls > most ? flow.calls : most), 0n);
}

export const drawDetails = remembered(() => [selection(), chosenFunction()], () => {
  const { tree, main, other } = selection(), fn = chosenFunction(), panel = byId("neighbours");
  byId("details").hidden = fn === NONE;
  if (fn === NONE) return;
  byId("chosen").replaceChildren(nameElement(fn, Boolean(inlinedFunctions()[fn])));
  byId("full-name").textContent = profile.functions.name[fn];
  byId("full-name").hidden = profile.functions.name[fn] === profile.functions.label[fn];
  byId("facts").textContent = describeFunction(fn);
  byId("copy").textContent = "Copy name";

  const hadFocus = panel.contains(document.activeElement), withInlined = view.inline === "on";
  const now = sumNeighbours(tree, main, fn, withInlined);
  const old = isComparison ? sumNeighbours(tree, other, fn, withInlined) : { callers: new Map(), callees: new Map() };
  const mostCalls = [drawNeighbours("callers", now.callers, old.callers, FIRST_NEIGHBOURS),
                     drawNeighbours("callees", now.callees, old.callees, FIRST_NEIGHBOURS)];
  panel.style.setProperty("--calls", `${Math.max(5, ...mostCalls.map((calls) => formatCount(calls).length)) + 1.5}ch`);
  panel.scrollTop = 0;
  if (hadFocus) panel.focus();
});

export async function copyName() {
  if (chosenFunction() === NONE) return;
  try {
    await navigator.clipboard.writeText(profile.functions.name[chosenFunction()]);
    byId("copy").textContent = "Copied";
  } catch {
    // A page that was served over plain HTTP has no clipboard.
    byId("full-name").hidden = false;
    byId("full-name").scrollIntoView({ block: "nearest" });
    getSelection()?.selectAllChildren(byId("full-name"));
    byId("copy").textContent = "Press Ctrl+C";
  }
}

/**
 * Lets the arrow keys move among a panel's buttons.
 * @param {HTMLElement} panel
 */
export function walkButtons(panel) {
  panel.addEventListener("keydown", (event) => {
    if (!isPlainKey(event) || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
    const buttons = selectAll("button:enabled", panel);
    const here = buttons.findIndex((button) => button === document.activeElement);
    const next = buttons[here + (event.key === "ArrowDown" ? 1 : -1)];
    if (!next) return; // the panel scrolls instead
    next.focus();
    event.preventDefault();
  });
}

export function listenToDetails() {
  byId("copy").addEventListener("click", copyName);
  walkButtons(byId("neighbours"));
}
