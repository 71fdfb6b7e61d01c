// How a time or a count differs from the old profile's.
import { element } from "./dom.js";
import { formatChange, formatCount, signOf } from "./format.js";
import { profile } from "./profile.js";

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
 * @param {number} now
 * @param {number} old
 */
export function timeChange(now, old) {
  if (now === old) return element("span", "");
  if (!isWithinError(now, old)) return element("span", now > old ? "worse" : "better", formatChange(now - old));
  const change = element("span", "faint", `~${formatChange(now - old)}`);
  change.title = "Within sampling error";
  return change;
}

/**
 * @param {bigint} now
 * @param {bigint} old
 * @param {number} callee NONE for all calls.
 */
export function callsChange(now, old, callee) {
  if (now === old || profile.functions.uncounted[callee]) return element("span", "");
  const text = signOf(now - old) + formatCount(now > old ? now - old : old - now);
  return element("span", now > old ? "worse" : "better", text);
}
