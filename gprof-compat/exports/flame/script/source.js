// The chosen function's source, with each line's time and the calls that it makes.
import { go, view } from "./address.js";
import { amountCell } from "./columns.js";
import { byId, element, fill } from "./dom.js";
import { formatAmount, formatCalls, formatCount, formatMany } from "./format.js";
import { nameElement } from "./names.js";
import { toFunction } from "./navigation.js";
import { NONE, hasRuns, profile } from "./profile.js";
import { chosenFunction, remembered, selection } from "./selection.js";
import { sumLines } from "./sums.js";

const CONTEXT_LINES = 3, CALLEES_OF_A_LINE = 6;
/** @type {import("./profile.js").SourceFile} */
const NO_FILE = { path: "No line information", problem: "It needs a binary built with -g.", lines: {} };

/** @typedef {import("./sums.js").LineFlow} LineFlow */

/** @param {LineFlow} flow */
function makeCalleeButtons(flow) {
  const callees = [...flow.callees].sort(([, a], [, b]) => b.total - a.total || Number(b.calls - a.calls));
  /** @type {HTMLElement[]} */
  const buttons = callees.slice(0, CALLEES_OF_A_LINE).map(([fn, { total, calls, isInlined }]) => {
    const counted = !isInlined && profile.functions.uncounted[fn] ? "? calls" : calls && formatCalls(calls);
    const facts = [total && formatAmount(total), counted].filter(Boolean).join(", ");
    const button = element("button", "callee", nameElement(fn, isInlined), " ", element("span", "faint", facts));
    button.addEventListener("click", () => go({ ...toFunction(fn), ...(isInlined && { inline: "on" }) }));
    return button;
  });
  if (callees.length > buttons.length)
    buttons.push(element("span", "faint", `and ${callees.length - buttons.length} more`));
  return buttons;
}

/**
 * @param {import("./profile.js").SourceFile} file
 * @param {number} number
 * @param {LineFlow} [flow]
 */
function makeSourceLine(file, number, flow) {
  const { main } = selection(), code = element("span", "code", element("code", "", file.lines[number] ?? ""));
  if (flow) code.append(...makeCalleeButtons(flow));
  const line = element("div", "row",
                       amountCell(flow?.self ?? 0, main.whole),
                       amountCell(profile.hasStacks ? flow?.total ?? 0 : 0, main.whole),
                       element("span", "count", flow?.calls ? formatCount(flow.calls) : ""),
                       element("span", "number", number ? String(number) : ""), code);
  const runs = file.runs?.[number];
  if (hasRuns) line.prepend(element("span", "count", runs ? formatCount(BigInt(runs)) : ""));
  line.style.setProperty("--heat", String((flow?.total ?? 0) / (main.functions.total[chosenFunction()] || 1)));
  return line;
}

/**
 * A cold stretch, which opens if the page has its text.
 * @param {import("./profile.js").SourceFile} file
 * @param {number} first
 * @param {number} end
 */
function makeFold(file, first, end) {
  const fold = element("button", "fold", formatMany(end - first, "line"));
  const numbers = Object.keys(file.lines).map(Number).filter((number) => number >= first && number < end);
  fold.disabled = numbers.length < end - first;
  fold.addEventListener("click", () => {
    fold.replaceWith(...numbers.map((number) => makeSourceLine(file, number)));
    byId("source").focus({ preventScroll: true });
  });
  return fold;
}

/**
 * @param {number} index
 * @param {Map<number, LineFlow>} flows
 */
function makeListing(index, flows) {
  const file = profile.files[index] ?? NO_FILE;
  const { functions } = profile, fn = chosenFunction();
  const anchors = [...flows.keys(), ...(functions.file[fn] === index ? [functions.line[fn]] : [])];
  const shown = new Set(flows.keys());
  for (const anchor of anchors)
    for (let number = anchor - CONTEXT_LINES; number <= anchor + CONTEXT_LINES; number++)
      if (file.lines[number] !== undefined) shown.add(number);

  const problem = index === NONE || profile.hasSource ? file.problem : "The page was made with --no-source.";
  /** @type {HTMLElement[]} */
  const parts = [element("h3", "", file.path, " ", element("span", "problem", problem?.replace(file.path, "") ?? ""))];
  let next = 0;
  for (const number of [...shown].sort((a, b) => a - b)) {
    if (number === next + 1 && file.lines[next] !== undefined) parts.push(makeSourceLine(file, next));
    else if (next && number > next && file.lines[number] !== undefined) parts.push(makeFold(file, next, number));
    parts.push(makeSourceLine(file, number, flows.get(number)));
    next = number + 1;
  }
  return parts;
}

export const drawSource = remembered(() => [selection(), chosenFunction(), view.view], () => {
  if (view.view !== "source") return;
  const { tree, main } = selection(), fn = chosenFunction(), source = byId("source");
  const files = fn === NONE ? [] : [...sumLines(tree, main, fn, view.inline === "on")];
  /** @param {Map<number, LineFlow>} flows */
  const timeIn = (flows) => [...flows.values()].reduce((sum, flow) => sum + flow.total, 0);
  files.sort(([, a], [, b]) => timeIn(b) - timeIn(a));
  const parts = files.flatMap(([index, flows]) => makeListing(index, flows));
  const hadFocus = source.contains(document.activeElement);
  if (!parts.length) parts.push(element("p", "empty", "No time was sampled here, and no call was made."));
  fill(byId("listing"), parts);
  source.style.setProperty("--calls", `${Math.max(10, formatCount(main.allCalls).length) + 2}ch`);
  if (hadFocus) source.focus();

  /** @param {HTMLElement} line */
  const heatOf = (line) => Number(line.style.getPropertyValue("--heat"));
  const hottest = parts.reduce((best, line) => (heatOf(line) > heatOf(best) ? line : best), byId("listing"));
  source.scrollTop = hottest.offsetTop < source.clientHeight * 0.8 ? 0 : hottest.offsetTop - source.clientHeight / 2;
});
