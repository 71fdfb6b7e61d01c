// Steps that more than one part of the page offers.
import { keyOf, view } from "./address.js";

/** @typedef {Partial<import("./address.js").View>} Changes */

/**
 * The sandwich is about one function, so its zoom does not outlast it.
 * @param {number} fn
 * @returns {Changes}
 */
export const toFunction = (fn) => ({ function: keyOf(fn), ...(view.view === "sandwich" && { zoom: "", callers: "" }) });

/**
 * The flame graph's zoom waits while the source is shown. Other graphs have other frames.
 * @param {string} name
 * @returns {Changes}
 */
export function toView(name) {
  const keepsZoom = name === view.view || [name, view.view].every((each) => each === "flame" || each === "source");
  return { view: name, ...(!keepsZoom && { zoom: "", callers: "" }) };
}

/**
 * @param {number} fn
 * @returns {Changes}
 */
export const toSource = (fn) => ({ ...toView("source"), function: keyOf(fn) });
