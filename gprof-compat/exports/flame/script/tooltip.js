// What is said about the frame under the pointer or the keyboard's cursor.
import { timeChange } from "./changes.js";
import { byId, element } from "./dom.js";
import { formatAmount, formatCalls, formatPart } from "./format.js";
import { nameElement } from "./names.js";
import { NONE, isComparison, moduleOf, profile } from "./profile.js";
import { selection } from "./selection.js";

const GAP_PIXELS = 14;

/** @param {import("./frames.js").Frame} frame */
function describeFrame(frame) {
  const { main } = selection(), { fn } = frame;
  const lines = [element("div", "title", fn === NONE ? "all" : nameElement(fn, frame.isInlined))];
  /** @param {(Node | string)[]} parts */
  const say = (...parts) => lines.push(element("div", "", ...parts));
  say(element("b", "", formatPart(frame.main, main.whole)), " here");
  if (!frame.growth.toCallers && fn !== NONE)
    lines[1].append(`, self ${formatAmount(frame.nodes.reduce((sum, node) => sum + main.nodes.self[node], 0))}`);
  if (isComparison) say(`${formatAmount(frame.other)} before `, timeChange(frame.main, frame.other));
  else if (frame.other) say(`${formatAmount(frame.other)} of it waiting`);
  if (fn === NONE) return lines;
  if (profile.functions.uncounted[fn]) say("calls not counted");
  else if (main.calls[fn]) say(`${formatCalls(main.calls[fn])} from all callers`);
  return [...lines, element("div", "faint", moduleOf(fn))];
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}

/**
 * @param {import("./frames.js").Frame} frame
 * @param {number} x
 * @param {number} y
 */
export function showTooltip(frame, x, y) {
  const tooltip = byId("tooltip");
  tooltip.replaceChildren(...describeFrame(frame));
  tooltip.hidden = false;
  tooltip.style.left = "0";
  const { offsetWidth, offsetHeight } = tooltip, fitsBelow = y + GAP_PIXELS + offsetHeight < innerHeight;
  tooltip.style.left = `${Math.max(0, Math.min(x + GAP_PIXELS, innerWidth - offsetWidth - GAP_PIXELS))}px`;
  tooltip.style.top = `${fitsBelow ? y + GAP_PIXELS : y - GAP_PIXELS - offsetHeight}px`;
}
