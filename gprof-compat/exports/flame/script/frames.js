// The frames of a flame graph. They are made when first drawn, so a large profile opens quickly.
import { functionWithKey, keyOf, view } from "./address.js";
import { NONE } from "./profile.js";
import { chosenFunction, remembered, selection } from "./selection.js";
import { outermostNodes } from "./stacks.js";

/**
 * @typedef {object} Growth How a graph is made from the tree.
 * @property {import("./stacks.js").Tree} tree
 * @property {boolean} toCallers
 * @property {Float64Array} main What a node brings to its frames.
 * @property {Float64Array} other
 * @property {boolean} widthIsOld
 */

export class Frame {
  /**
   * @param {Growth} growth
   * @param {number} fn
   * @param {Frame | null} parent
   */
  constructor(growth, fn, parent) {
    this.growth = growth;
    this.fn = fn;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.main = 0;
    this.other = 0;
    this.isInlined = false;
    /** @type {number[]} The nodes that it stands for. */
    this.nodes = [];
    /** @type {number[]} For each, the node whose time it carries: on the way to callers, a deeper one. */
    this.origins = growth.toCallers ? [] : this.nodes;
    /** @type {Frame[] | null} */
    this.grown = null;
  }

  get width() {
    return this.growth.widthIsOld ? this.other : this.main;
  }

  /**
   * @param {number} node
   * @param {number} origin
   */
  add(node, origin) {
    this.nodes.push(node);
    if (this.growth.toCallers) this.origins.push(origin);
    this.main += this.growth.main[origin];
    this.other += this.growth.other[origin];
    if (this.growth.tree.isInlined[node]) this.isInlined = true;
  }

  /** Widest first. */
  get children() {
    if (this.grown) return this.grown;
    const { tree, toCallers, main, other } = this.growth;
    /** @type {Map<number, Frame>} */
    const found = new Map();
    /** @param {number} node @param {number} origin */
    const add = (node, origin) => {
      if (node === 0 || !(main[origin] || other[origin])) return;
      let child = found.get(tree.fn[node]);
      if (!child) found.set(tree.fn[node], (child = new Frame(this.growth, tree.fn[node], this)));
      child.add(node, origin);
    };
    this.nodes.forEach((node, index) => {
      if (toCallers) add(this.fn === NONE ? node : tree.parent[node], this.origins[index]);
      else for (let child = node + 1; child < tree.end[node]; child = tree.end[child]) add(child, child);
    });
    this.grown = [...found.values()].sort((a, b) => b.width - a.width || a.fn - b.fn);
    return this.grown;
  }

  /** From the root to this frame. */
  get ancestry() {
    const frames = [];
    for (let frame = /** @type {Frame | null} */ (this); frame; frame = frame.parent) frames.push(frame);
    return frames.reverse();
  }

  /** How the address names it. */
  get path() {
    return this.ancestry.slice(1).map((frame) => keyOf(frame.fn)).join(".");
  }

  /**
   * Follows a path as far as it leads here: another thread, say, may lack its end.
   * @param {string} path
   */
  follow(path) {
    let frame = /** @type {Frame} */ (this);
    for (const key of path ? path.split(".") : []) {
      const fn = functionWithKey(key), next = frame.children.find((child) => child.fn === fn);
      if (!next?.width) break;
      frame = next;
    }
    return frame;
  }

  /**
   * Keeps the self time of the stacks that pass through this frame.
   * @param {Float64Array} self By node.
   */
  narrow(self) {
    const { tree, toCallers } = this.growth, kept = new Float64Array(tree.size);
    const carriesSelfOnly = toCallers && this.ancestry[0].fn === NONE;
    for (const origin of this.origins) {
      const end = carriesSelfOnly ? origin + 1 : tree.end[origin];
      for (let node = origin; node < end; node++) kept[node] = self[node];
    }
    return kept;
  }
}

/**
 * @param {number} fn NONE for the whole profile.
 * @param {boolean} toCallers
 */
function makeRoot(fn, toCallers) {
  const { tree, main, other } = selection(), isInverted = toCallers && fn === NONE;
  const kind = isInverted ? "self" : "total", widthIsOld = view.widths === "old";
  const root = new Frame({ tree, toCallers, main: main.nodes[kind], other: other.nodes[kind], widthIsOld }, fn, null);
  if (isInverted) {
    for (let node = 1; node < tree.size; node++)
      if (main.nodes.self[node] || other.nodes.self[node]) root.add(node, node);
    root.isInlined = false;
  } else {
    for (const node of fn === NONE ? [0] : outermostNodes(tree, (each) => each === fn)) root.add(node, node);
  }
  return root;
}

/**
 * @param {() => number} centre
 * @param {boolean} toCallers
 */
const rememberedRoot = (centre, toCallers) =>
  remembered(() => [selection(), view.widths, centre()], () => makeRoot(centre(), toCallers));

const flameRoot = rememberedRoot(() => NONE, false), invertedRoot = rememberedRoot(() => NONE, true);
const calleesRoot = rememberedRoot(chosenFunction, false), callersRoot = rememberedRoot(chosenFunction, true);
/** @type {Record<string, (() => Frame) | undefined>} */
const ROOTS = { inverted: invertedRoot, sandwich: calleesRoot };

/** The frame that fills the width of the view's graph; in the sandwich, of the callees' graph. */
export const zoomedFrame = remembered(
  () => [selection(), view.widths, view.view, view.zoom, view.view === "sandwich" && chosenFunction()],
  () => (ROOTS[view.view] ?? flameRoot)().follow(view.zoom));

export const zoomedCaller = () => callersRoot().follow(view.callers);
