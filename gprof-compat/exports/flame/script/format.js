// Numbers as the page shows them.
import { profile } from "./profile.js";

const WHOLE_NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
// As in a report, samples finer than a millisecond get one more digit.
const DECIMALS = profile.runs[0].period < 1e6 ? 4 : 3;

/** @param {number | bigint} count */
export const formatCount = (count) => WHOLE_NUMBERS.format(count);

/** @param {number} nanoseconds */
export const formatSeconds = (nanoseconds) =>
  `${(Math.round(nanoseconds / 10 ** (9 - DECIMALS)) / 10 ** DECIMALS).toFixed(DECIMALS)} s`;

/** @param {number} amount */
export const formatAmount = (amount) => (profile.event ? formatCount(amount) : formatSeconds(amount));

/**
 * @param {number} amount
 * @param {number} whole
 */
export const formatShare = (amount, whole) => `${((100 * amount) / (whole || 1)).toFixed(1)}%`;

/**
 * @param {number} amount
 * @param {number} whole
 */
export const formatPart = (amount, whole) => `${formatAmount(amount)} (${formatShare(amount, whole)})`;

/**
 * @param {number} count
 * @param {string} noun
 */
export const formatMany = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {bigint} calls */
export const formatCalls = (calls) => `${formatCount(calls)} ${calls === 1n ? "call" : "calls"}`;

/**
 * @param {number} amount
 * @param {bigint} calls
 */
export function formatPerCall(amount, calls) {
  if (!amount || !calls) return "";
  let each = amount / Number(calls);
  const digits = () => (each < 100 ? each.toPrecision(3) : formatCount(each));
  if (profile.event) return digits();
  for (const unit of ["ns", "µs", "ms"]) {
    if (each < 999.5) return `${digits()} ${unit}`;
    each /= 1000;
  }
  return `${digits()} s`;
}

/** @param {number | bigint} change */
export const signOf = (change) => (change < 0 ? "−" : "+");

/** @param {number} change */
export const formatChange = (change) => signOf(change) + formatAmount(Math.abs(change));
