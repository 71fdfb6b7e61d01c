// How a time or a count differs from the old profile's.
import { element } from "./dom.js";
import { formatChange, formatCount, signOf } from "./format.js";
import { isEverUncounted, profile } from "./profile.js";

/**
 * As in gmon2 diff: the number of samples in a time varies by about its square root.
 * @param {number} now
 * @param {number} old
 */
export function isWithinError(now, old) {
  const [run, oldRun] = profile.runs;
  return Math.abs(now - old) <= profile.deviations * Math.sqrt(now * run.period + old * oldRun.period);
}

/**
 * @param {number} amount
 * @param {boolean} isChance
 */
export function changeCell(amount, isChance) {
  if (!amount) return element("span", "");
  if (!isChance) return element("span", amount > 0 ? "worse" : "better", formatChange(amount));
  const change = element("span", "faint", `~${formatChange(amount)}`);
  change.title = "Within sampling error";
  return change;
}

/**
 * @param {number} now
 * @param {number} old
 */
export const timeChange = (now, old) => changeCell(now - old, isWithinError(now, old));

export function unknownCalls() {
  const cell = element("span", "count faint", "?");
  cell.title = "'record --calls' could not count this function's calls";
  return cell;
}

/**
 * @param {bigint} now
 * @param {bigint} old
 * @param {number} callee NONE for all calls.
 */
export function callsChange(now, old, callee) {
  if (isEverUncounted(callee)) return unknownCalls();
  if (now === old) return element("span", "");
  const text = signOf(now - old) + formatCount(now > old ? now - old : old - now);
  return element("span", now > old ? "worse" : "better", text);
}
