// A frame's colour tells its module, or in a comparison how its time has changed.
import { isWithinError } from "./changes.js";
import { NONE, isComparison, moduleOf, profile } from "./profile.js";

const PROGRAM_HUE = 24, LIBRARY_HUES = [168, 262, 96, 330, 52, 190];
export const darkScheme = matchMedia("(prefers-color-scheme: dark)");
export const libraries = profile.modules.filter((module) => module && module !== profile.program);

/**
 * @param {number} hue
 * @param {number} saturation
 * @param {number} strength From 0, which is nearest to the page's colour, to 1.
 */
function tint(hue, saturation, strength) {
  return darkScheme.matches ? `hsl(${hue} ${saturation * 0.62}% ${25 + strength * 17}%)`
                            : `hsl(${hue} ${saturation}% ${87 - strength * 19}%)`;
}

export const plainColour = () => tint(215, 14, 0.1);
export const waitingColour = () => (darkScheme.matches ? "#6cb6ff" : "#2f6fde");

/**
 * @param {string} module
 * @param {number} shade From 0 to 1, to tell neighbours apart.
 */
export function moduleColour(module, shade = 0.5) {
  if (!module) return plainColour();
  if (module === profile.program) return tint(PROGRAM_HUE - 8 + shade * 22, 94, 0.85 - shade * 0.4);
  return tint(LIBRARY_HUES[libraries.indexOf(module) % LIBRARY_HUES.length], 56, 0.35 + shade * 0.5);
}

/** @param {number} change From -1 for gone to 1 for new. */
export const changeColour = (change) => tint(change > 0 ? 4 : 208, 90, Math.sqrt(Math.abs(change)));

/** @param {import("./frames.js").Frame} frame */
export function frameColour({ fn, main, other }) {
  if (isComparison)
    return isWithinError(main, other) ? plainColour() : changeColour((main - other) / Math.max(main, other));
  return fn === NONE ? plainColour() : moduleColour(moduleOf(fn), (profile.functions.key[fn] % 97) / 97);
}
