// The part of the profile that the view selects, with its sums. Each is kept until the view outdates it.
import { functionWithKey, view } from "./address.js";
import { findFunctions } from "./names.js";
import { NONE, functionCount, hasWaiting, isComparison, profile } from "./profile.js";
import { buildTree, weighTree } from "./stacks.js";
import { countCalls, sumByFunction } from "./sums.js";

/** @typedef {"process" | "thread" | "region"} Picker */

/** @type {Picker[]} */
export const PICKERS = ["process", "thread", "region"];

/**
 * Gives a function that computes again only when one of the inputs has changed.
 * @template Result
 * @param {() => unknown[]} inputs
 * @param {() => Result} compute
 * @returns {() => Result}
 */
export function remembered(inputs, compute) {
  /** @type {{inputs: unknown[], result: Result} | undefined} */
  let last;
  return () => {
    const now = inputs();
    if (!last || last.inputs.some((input, index) => input !== now[index]))
      last = { inputs: now, result: compute() };
    return last.result;
  };
}

export const isWholeRun = () =>
  profile.options.thread === null && profile.options.region === null && PICKERS.every((picker) => !view[picker]);
export const showsWaiting = () => hasWaiting && view.time === "elapsed";
export const reasonsLeftOut = () => view.without.split(",").filter(Boolean);

/** @param {import("./profile.js").Labels} labels */
export const reasonOf = (labels) => labels.wait ?? "running";

/**
 * @param {import("./profile.js").Labels} labels
 * @param {Picker | "without"} [ignored] A choice that is not to apply.
 */
export function isSelected(labels, ignored) {
  if (labels.wait !== null && !showsWaiting()) return false;
  if (showsWaiting() && ignored !== "without" && reasonsLeftOut().includes(reasonOf(labels))) return false;
  return PICKERS.every((picker) => picker === ignored || !view[picker] || labels[picker].includes(view[picker]));
}

const currentTree = remembered(() => [view.inline], () => buildTree(view.inline === "on"));

/** @param {(labels: import("./profile.js").Labels) => boolean} isWanted */
function sumPart(isWanted) {
  const isChosen = profile.labels.map((labels) => isWanted(labels) && isSelected(labels));
  const nodes = weighTree(currentTree(), isChosen);
  const functions = sumByFunction(currentTree(), nodes);
  // Calls are made while running, but are counted even if that time is left out.
  const hasCalls = profile.labels.map((labels) => isWanted(labels) && isSelected(labels, "without"));
  return { hasCalls, nodes, functions, whole: nodes.total[0], ...countCalls(hasCalls) };
}

/** @typedef {ReturnType<typeof sumPart>} Part */

/** The other part is the old profile in a comparison, and else the time spent waiting. */
export const selection = remembered(
  () => [currentTree(), view.time, view.without, ...PICKERS.map((picker) => view[picker])],
  () => ({
    tree: currentTree(),
    main: sumPart((labels) => !labels.isOld),
    other: sumPart((labels) => (isComparison ? labels.isOld : labels.wait !== null)),
  }));

export const searchMatches = remembered(() => [view.search], () => findFunctions(view.search));

/** 1 for each function that is inlined somewhere in the tree. */
export const inlinedFunctions = remembered(() => [currentTree()], () => {
  const { fn, isInlined } = currentTree(), marks = new Uint8Array(functionCount);
  isInlined.forEach((inlined, node) => inlined && (marks[fn[node]] = 1));
  return marks;
});

/** The rows of gmon2 diff, if it was run with the view's choices. A function's rank is higher the earlier it comes. */
export const causes = remembered(() => [selection()], () => {
  const isNarrowed = PICKERS.some((picker) => view[picker]) || (showsWaiting() && view.without);
  const rows = profile.causes[showsWaiting() ? "elapsed" : "cpu"];
  if (!rows || isNarrowed || view.inline === "on") return null;
  const rank = new Int32Array(functionCount);
  rows.function.forEach((fn, row) => (rank[fn] = rows.function.length - row));
  return { ...rows, rank };
});

const hottestFunction = remembered(() => [selection()], () => {
  const firstCause = causes()?.function[0];
  if (firstCause !== undefined) return firstCause;
  const { main, other } = selection();
  let hottest = NONE, most = -Infinity;
  main.functions.self.forEach((self, fn) => {
    const heat = isComparison ? self - other.functions.self[fn] : self;
    if (heat > most && (self || main.calls[fn])) [hottest, most] = [fn, heat];
  });
  return hottest;
});

/** The function that the details, the sandwich and the source are about; at first, the hottest. */
export const chosenFunction = remembered(() => [view.function, selection()], () => {
  const fn = functionWithKey(view.function);
  return fn === NONE ? hottestFunction() : fn;
});
