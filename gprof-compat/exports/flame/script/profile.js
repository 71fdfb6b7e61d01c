// The data that gmon2 has put into the page. Tables are stored by column; -1 stands for "none".

/**
 * @typedef {object} Run A profile, as the report's first and last lines describe it.
 * @property {string} files
 * @property {number | null} elapsed In seconds.
 * @property {boolean} mostly_waited
 * @property {boolean} hasWaits
 * @property {boolean} lacksWaits Some of its files do.
 * @property {number} unwatched How many threads' waits the kernel did not show.
 * @property {boolean} sumsProcesses The stacks of some processes cannot be told apart.
 * @property {number} period What one sample is worth.
 * @property {number} unselected CPU time outside --thread and --region.
 * @property {number} unrecorded CPU time that is in no function.
 * @property {string} warnings
 * @property {string} notes
 *
 * @typedef {object} Labels What time and calls can be selected by.
 * @property {boolean} isOld Of the profile that is compared with.
 * @property {string[]} thread Its name, then its name and ID.
 * @property {string[]} process Its command, then its command and ID.
 * @property {string[]} region The path of each open region, outermost first.
 * @property {string | null} wait Why the thread did not run.
 *
 * @typedef {object} SourceFile
 * @property {string} path
 * @property {boolean} [isSystem] It came with the system or the compiler.
 * @property {string | null} problem Why it is missing, or may not be what was compiled.
 * @property {Record<number, string | undefined>} lines
 * @property {Record<number, string | undefined>} [runs] How often each line ran, if blocks were counted.
 *
 * @typedef {{function: number[], explains: number[], isChance: number[]}} Causes The rows of gmon2 diff.
 *
 * @typedef {object} Profile
 * @property {string} program
 * @property {string | null} event What was counted, unless it is time in nanoseconds.
 * @property {number} deviations How many standard deviations count as sampling error.
 * @property {boolean} hasStacks
 * @property {boolean} hasSource
 * @property {{inline: boolean, wall: boolean, without: string[], thread: string | null,
 *             region: string | null}} options
 * @property {Run[]} runs The profile, then any that it is compared with.
 * @property {Labels[]} labels
 * @property {string[]} modules
 * @property {SourceFile[]} files
 * @property {{name: string[], label: string[], symbol: string[], module: number[], key: number[],
 *             file: number[], line: number[], uncounted: number[], wasUncounted: number[]}} functions
 *   A key stands for a function in addresses. It begins at its file and line. The calls of an
 *   uncounted function are unknown; wasUncounted says that of the old profile.
 * @property {{function: number[], file: number[], line: number[], outer: number[]}} sites
 *   Lines of functions. An inlined one has an outer site, which it was inlined into.
 * @property {{parent: number[], site: number[]}} nodes Stacks as a tree; parents come first.
 * @property {{labels: number[], node: number[], amount: number[]}} samples
 * @property {{labels: number[], site: number[], callee: number[], count: string[]}} calls
 *   Counts are strings because numbers are exact only to 2^53.
 * @property {{cpu?: Causes, elapsed?: Causes}} causes
 */

/** @type {Profile} */
export const profile = JSON.parse(document.getElementById("profile")?.textContent ?? "");

export const NONE = -1;
export const functionCount = profile.functions.name.length;
export const isComparison = profile.runs.length > 1;
export const hasInlined = profile.sites.outer.some((outer) => outer !== NONE);
export const hasWaiting = profile.runs.every((run) => run.hasWaits);
export const hasRuns = profile.files.some((file) => file.runs);
export const hasUncounted = profile.functions.uncounted.includes(1) || profile.functions.wasUncounted.includes(1);
export const callCounts = BigUint64Array.from(profile.calls.count, (count) => BigInt(count));

/** @param {number} fn */
export const isEverUncounted = (fn) => Boolean(profile.functions.uncounted[fn] || profile.functions.wasUncounted[fn]);

/** @param {number} fn */
export const moduleOf = (fn) => profile.modules[profile.functions.module[fn]];

/**
 * The site in the function that holds a site's code.
 * @param {number} site
 */
export function outermostSite(site) {
  while (profile.sites.outer[site] !== NONE) site = profile.sites.outer[site];
  return site;
}

/** The function that holds each site's code. */
export const holderOfSite = profile.sites.function.map((_, site) => profile.sites.function[outermostSite(site)]);
