// Time and calls by function, by neighbour and by line. These are the sums of reports/breakdown.c,
// over the same stacks, and the tests hold the two together.
import { NONE, callCounts, functionCount, holderOfSite, outermostSite, profile } from "./profile.js";

/**
 * @typedef {import("./stacks.js").Tree} Tree
 * @typedef {import("./stacks.js").Amounts} Amounts
 * @typedef {import("./selection.js").Part} Part
 */

/**
 * @param {Tree} tree
 * @param {Amounts} nodes
 * @returns {Amounts}
 */
export function sumByFunction(tree, nodes) {
  const self = new Float64Array(functionCount), total = new Float64Array(functionCount);
  const countedUntil = new Int32Array(functionCount); // so that recursion adds to a total once
  for (let node = 1; node < tree.size; ) {
    if (!nodes.total[node]) {
      node = tree.end[node];
      continue;
    }
    const fn = tree.fn[node];
    self[fn] += nodes.self[node];
    if (node >= countedUntil[fn]) {
      total[fn] += nodes.total[node];
      countedUntil[fn] = tree.end[node];
    }
    node++;
  }
  return { self, total };
}

/** @param {boolean[]} hasCalls By labels. */
export function countCalls(hasCalls) {
  const calls = new BigUint64Array(functionCount);
  let allCalls = 0n;
  profile.calls.callee.forEach((callee, call) => {
    if (!hasCalls[profile.calls.labels[call]]) return;
    calls[callee] += callCounts[call];
    allCalls += callCounts[call];
  });
  return { calls, allCalls };
}

/** What passed between two functions, or through a line. */
export class Flow {
  constructor() {
    this.self = 0;
    this.total = 0;
    this.calls = 0n;
    this.isInlined = false;
    this.countedUntil = 0;
  }

  /**
   * Nodes must come in order. One within another adds nothing.
   * @param {Tree} tree
   * @param {Amounts} nodes
   * @param {number} node
   * @param {boolean} isInlined
   */
  addTotal(tree, nodes, node, isInlined) {
    if (isInlined) this.isInlined = true;
    if (node < this.countedUntil) return;
    this.total += nodes.total[node];
    this.countedUntil = tree.end[node];
  }
}

/**
 * @template Key, Value
 * @param {Map<Key, Value>} map
 * @param {Key} key
 * @param {new () => Value} Made
 */
export function entryIn(map, key, Made) {
  if (!map.has(key)) map.set(key, new Made());
  return /** @type {Value} */ (map.get(key));
}

/**
 * @param {Tree} tree
 * @param {Part} part
 * @param {number} fn
 * @param {boolean} withInlined
 */
export function sumNeighbours(tree, { nodes, hasCalls }, fn, withInlined) {
  /** @type {Map<number, Flow>} */
  const callers = new Map();
  /** @type {Map<number, Flow>} */
  const callees = new Map();
  /** @param {Flow} flow @param {number} node */
  const add = (flow, node) => flow.addTotal(tree, nodes, node, Boolean(tree.isInlined[node]));
  for (let node = 1; node < tree.size; node++) {
    const caller = tree.fn[tree.parent[node]];
    if (!nodes.total[node] || caller === NONE) continue;
    if (tree.fn[node] === fn) add(entryIn(callers, caller, Flow), node);
    if (caller === fn) add(entryIn(callees, tree.fn[node], Flow), node);
  }
  const { labels, site, callee } = profile.calls, functionAt = withInlined ? profile.sites.function : holderOfSite;
  for (let call = 0; call < callee.length; call++) {
    if (!hasCalls[labels[call]]) continue;
    const caller = functionAt[site[call]];
    if (callee[call] === fn) entryIn(callers, caller, Flow).calls += callCounts[call];
    if (caller === fn) entryIn(callees, callee[call], Flow).calls += callCounts[call];
  }
  return { callers, callees };
}

export class LineFlow extends Flow {
  constructor() {
    super();
    /** @type {Map<number, Flow>} */
    this.callees = new Map();
  }
}

/**
 * The outermost function that is inlined at a site. As in gmon2 annotate, those of the system's
 * headers are looked through, so that their calls are the line's own.
 * @param {number} site
 */
function inlinedFunctionAt(site) {
  const { sites } = profile;
  let found = NONE;
  for (; sites.outer[site] !== NONE; site = sites.outer[site])
    if (!profile.files[sites.file[site]]?.isSystem) found = sites.function[site];
  return found;
}

/**
 * A function's lines, by file and number.
 * @param {Tree} tree
 * @param {Part} part
 * @param {number} fn
 * @param {boolean} withInlined Else inlined code counts as part of the line that it came in on.
 */
export function sumLines(tree, { nodes, hasCalls }, fn, withInlined) {
  const { sites } = profile;
  /** @type {Map<number, Map<number, LineFlow>>} */
  const files = new Map();
  /** @param {number} site */
  const lineOf = (site) => {
    const shown = withInlined ? site : outermostSite(site);
    const lines = /** @type {Map<number, LineFlow>} */ (entryIn(files, sites.file[shown], Map));
    return entryIn(lines, sites.line[shown], LineFlow);
  };
  /** @param {number} site */
  const inlinedAt = (site) => (withInlined ? NONE : inlinedFunctionAt(site));
  /** @param {number} site @param {number} callee */
  const calleeAt = (site, callee) => entryIn(lineOf(site).callees, callee, Flow);
  for (let node = 1; node < tree.size; node++) {
    const parent = tree.parent[node], site = tree.site[node];
    if (!nodes.total[node]) continue;
    if (tree.fn[parent] === fn && inlinedAt(tree.site[parent]) === NONE)
      calleeAt(tree.site[parent], tree.fn[node]).addTotal(tree, nodes, node, Boolean(tree.isInlined[node]));
    if (tree.fn[node] !== fn) continue;
    lineOf(site).self += nodes.self[node];
    lineOf(site).addTotal(tree, nodes, node, false);
    if (inlinedAt(site) !== NONE) calleeAt(site, inlinedAt(site)).addTotal(tree, nodes, node, true);
  }
  profile.calls.site.forEach((site, call) => {
    if (!hasCalls[profile.calls.labels[call]]) return;
    if ((withInlined ? sites.function : holderOfSite)[site] !== fn) return;
    lineOf(site).calls += callCounts[call];
    if (inlinedAt(site) === NONE) calleeAt(site, profile.calls.callee[call]).calls += callCounts[call];
  });
  return files;
}
