// What the page says about the numbers as a whole: totals, what is missing, and the colours' meaning.
import { functionWithKey, view } from "./address.js";
import { callsChange, timeChange } from "./changes.js";
import { changeColour, darkScheme, libraries, moduleColour, plainColour, waitingColour } from "./colours.js";
import { byId, element, fill } from "./dom.js";
import { formatAmount, formatCalls, formatMany, formatPart, formatSeconds } from "./format.js";
import { zoomedFrame } from "./frames.js";
import { NONE, hasWaiting, isComparison, profile } from "./profile.js";
import { remembered, searchMatches, selection, showsWaiting } from "./selection.js";
import { outermostNodes } from "./stacks.js";

const MODULES_IN_LEGEND = 7;

const drawTotals = remembered(() => [selection()], () => {
  const { main, other } = selection(), [run] = profile.runs;
  const measure = profile.event ?? (showsWaiting() ? "running and waiting" : "of CPU time");
  const totals = [element("span", "", element("b", "", formatAmount(main.whole)), ` ${measure}`)];
  if (isComparison) totals[0].append(" ", timeChange(main.whole, other.whole));
  if (run.elapsed) totals.push(element("span", "", `${run.elapsed.toFixed(3)} s elapsed`));
  if (main.allCalls) {
    const change = isComparison ? callsChange(main.allCalls, other.allCalls, NONE) : "";
    totals.push(element("span", "", formatCalls(main.allCalls), " ", change));
  }
  if (isComparison) totals.push(element("span", "", `against ${profile.runs[1].files}`));
  fill(byId("totals"), totals);
  document.documentElement.style.setProperty("--digits", `${Math.max(7, formatAmount(main.whole).length)}ch`);
});

const drawMatched = remembered(() => [selection(), searchMatches()], () => {
  const { tree, main } = selection(), matches = searchMatches();
  byId("matched").textContent = "";
  if (!matches) return;
  const time = outermostNodes(tree, (fn) => matches[fn] === 1).reduce((sum, node) => sum + main.nodes.total[node], 0);
  const isPresent = (/** @type {number} */ fn) => main.functions.total[fn] || main.calls[fn];
  const count = matches.reduce((sum, match, fn) => sum + Number(Boolean(match && isPresent(fn))), 0);
  const mayBeInlined = view.inline === "off" &&
    profile.sites.function.some((fn, site) => matches[fn] && profile.sites.outer[site] !== NONE);
  byId("matched").textContent = count ? `${formatMany(count, "function")}, ${formatPart(time, main.whole)}`
                                      : mayBeInlined ? "Only inlined: turn on Inlined" : "No function";
});

const drawLegend = remembered(() => [darkScheme.matches, showsWaiting()], () => {
  const keys = isComparison
    ? [["more time", changeColour(1)], ["less time", changeColour(-1)], ["within sampling error", plainColour()]]
    : [profile.program, ...libraries].slice(0, MODULES_IN_LEGEND).map((module) => [module, moduleColour(module)]);
  if (showsWaiting() && !isComparison) keys.push(["waiting", waitingColour()]);
  fill(byId("legend"), keys.map(([meaning, colour]) => {
    const key = element("span", "", meaning);
    key.style.setProperty("--colour", colour);
    return key;
  }));
});

// An address may have been made for another run, or under other choices.
function drawWarnings() {
  const [run] = profile.runs;
  const warnings = profile.runs.filter((each) => each.warnings).map(
    (each) => (isComparison ? `${each.files}: ${each.warnings}` : each.warnings));
  if (!profile.hasStacks) warnings.push("A gmon file has no stacks; 'gmon2 record' gives them.");
  const remedy = hasWaiting ? "Elapsed (e)" : "'gmon2 record --wall'";
  if (run.mostly_waited && !showsWaiting()) warnings.push(`The run mostly waited; ${remedy} shows where and why.`);
  if (profile.runs.some((each) => each.lacksWaits) && showsWaiting())
    warnings.push("Some files were recorded without --wall, and add only CPU time.");
  for (const { files, unwatched } of profile.runs.filter((each) => each.unwatched && showsWaiting()))
    warnings.push(`${files}: the kernel did not show where ${formatMany(unwatched, "thread")} waited.`);
  if (run.sumsProcesses && view.process)
    warnings.push("The stacks of many processes were summed; 'gmon2 report --by process' has each one's time.");
  if (view.function && functionWithKey(view.function) === NONE)
    warnings.push("The function in the address is not in this profile, so the hottest is shown.");
  if (view.view !== "source" && zoomedFrame().path !== view.zoom)
    warnings.push("The frame that was zoomed to has no time here, so one nearer the root is shown.");
  fill(byId("warnings"), warnings.map((text) => element("p", "", text)));
}

export function drawSummary() {
  drawTotals();
  drawMatched();
  drawLegend();
  drawWarnings();
}

export function describeRuns() {
  const [run] = profile.runs, missing = [];
  document.title = `${profile.program} · gmon2`;
  byId("program").textContent = profile.program;
  if (run.unrecorded) missing.push(`${formatSeconds(run.unrecorded)} in no function`);
  const measure = profile.event ?? "of CPU time";
  if (run.unselected) missing.push(`${formatAmount(run.unselected)} ${measure} outside the chosen thread or region`);
  byId("show-notes").textContent = missing.join(", ") || "Notes";
  byId("show-notes").hidden = !missing.length && profile.runs.every(({ notes }) => !notes);
  fill(byId("runs"), profile.runs.flatMap(({ files, notes }) => [element("h2", "", files), element("pre", "", notes)]));
}
