// Time and calls by function, by neighbour and by line. These are the sums of reports/breakdown.c,
// over the same stacks, and the tests hold the two together.
import { NONE, callCounts, functionCount, outermostSite, profile } from "./profile.js";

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
   */
  addTotal(tree, nodes, node) {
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
  const add = (flow, node) => {
    flow.addTotal(tree, nodes, node);
    if (tree.isInlined[node]) flow.isInlined = true;
  };
  for (let node = 1; node < tree.size; node++) {
    const caller = tree.fn[tree.parent[node]];
    if (!nodes.total[node] || caller === NONE) continue;
    if (tree.fn[node] === fn) add(entryIn(callers, caller, Flow), node);
    if (caller === fn) add(entryIn(callees, tree.fn[node], Flow), node);
  }
  profile.calls.callee.forEach((callee, call) => {
    if (!hasCalls[profile.calls.labels[call]]) return;
    const site = profile.calls.site[call];
    const caller = profile.sites.function[withInlined ? site : outermostSite(site)];
    if (callee === fn) entryIn(callers, caller, Flow).calls += callCounts[call];
    if (caller === fn) entryIn(callees, callee, Flow).calls += callCounts[call];
  });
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
  const holdsInlined = (site) => !withInlined && sites.outer[site] !== NONE;
  /** @param {number} site @param {number} callee */
  const calleeAt = (site, callee) => {
    let inlined = site;
    while (holdsInlined(inlined) && holdsInlined(sites.outer[inlined])) inlined = sites.outer[inlined];
    const flow = entryIn(lineOf(site).callees, holdsInlined(site) ? sites.function[inlined] : callee, Flow);
    if (holdsInlined(site)) flow.isInlined = true;
    return flow;
  };
  for (let node = 1; node < tree.size; node++) {
    const parent = tree.parent[node], site = tree.site[node];
    if (!nodes.total[node]) continue;
    if (tree.fn[parent] === fn && !holdsInlined(tree.site[parent])) {
      const flow = calleeAt(tree.site[parent], tree.fn[node]);
      flow.addTotal(tree, nodes, node);
      if (tree.isInlined[node]) flow.isInlined = true;
    }
    if (tree.fn[node] !== fn) continue;
    lineOf(site).self += nodes.self[node];
    lineOf(site).addTotal(tree, nodes, node);
    if (holdsInlined(site)) calleeAt(site, NONE).addTotal(tree, nodes, node);
  }
  profile.calls.site.forEach((site, call) => {
    if (!hasCalls[profile.calls.labels[call]]) return;
    if (sites.function[withInlined ? site : outermostSite(site)] !== fn) return;
    lineOf(site).calls += callCounts[call];
    if (!holdsInlined(site)) calleeAt(site, profile.calls.callee[call]).calls += callCounts[call];
  });
  return files;
}
