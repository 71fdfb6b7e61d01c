// The table of functions. Only the rows in view exist, and only as many are sorted.
import { adjust, go, view } from "./address.js";
import { followedFrame, sortedColumn, tableColumns, tableSums } from "./columns.js";
import { byId, element, fill, isPlainKey } from "./dom.js";
import { formatCount, formatMany } from "./format.js";
import { nameElement } from "./names.js";
import { toFunction, toSource } from "./navigation.js";
import { NONE, functionCount, hasUncounted, moduleOf, profile } from "./profile.js";
import { chosenFunction, inlinedFunctions, isWholeRun, remembered, searchMatches, selection } from "./selection.js";

const TABLE_ROW_PIXELS = 24, FIRST_SORTED_ROWS = 200;

/**
 * The first few in order. Most of the others are turned away by one comparison.
 * @param {number[]} items
 * @param {number} count
 * @param {(a: number, b: number) => number} compare
 */
function leading(items, count, compare) {
  let kept = /** @type {number[]} */ ([]), worst = NONE;
  for (const item of items) {
    if (worst !== NONE && compare(item, worst) > 0) continue;
    if (kept.push(item) < 2 * count) continue;
    kept = kept.sort(compare).slice(0, count);
    worst = kept[count - 1];
  }
  return kept.sort(compare).slice(0, count);
}

export const tableRows = remembered(() => [tableSums(), searchMatches(), view.sort], () => {
  const { main, other } = selection(), { now, old, hasCalls } = tableSums(), matches = searchMatches();
  const { value } = sortedColumn(), values = new Float64Array(functionCount), listed = /** @type {number[]} */ ([]);
  const isWhole = isWholeRun(); // nothing tells in which thread or region an uncounted function ran
  for (let fn = 0; fn < functionCount; fn++) {
    if (matches && !matches[fn]) continue;
    const mayBeCalled = main.calls[fn] || other.calls[fn] || (isWhole && profile.functions.uncounted[fn]);
    if (!(now.total[fn] || old.total[fn] || (hasCalls && mayBeCalled))) continue;
    listed.push(fn);
    values[fn] = value(fn);
  }
  /** @param {number} a @param {number} b */
  const compare = (a, b) => values[b] - values[a] || now.self[b] - now.self[a] || now.total[b] - now.total[a] || a - b;
  let sorted = leading(listed, FIRST_SORTED_ROWS, compare);
  return {
    length: listed.length,
    /** @param {number} index */
    at(index) {
      if (index >= sorted.length) sorted = listed.sort(compare);
      return sorted[index];
    },
    /** @param {number} fn */
    indexOf: (fn) => (listed.includes(fn) ? listed.filter((each) => compare(each, fn) < 0).length : NONE),
  };
});

/** @param {number} index */
function makeTableRow(index) {
  const fn = tableRows().at(index);
  const cells = [...tableColumns().map((column) => column.cell(fn)), nameElement(fn, Boolean(inlinedFunctions()[fn]))];
  if (moduleOf(fn) !== profile.program) cells[cells.length - 1].append(" ", element("span", "module", moduleOf(fn)));
  for (const cell of cells) cell.setAttribute("role", "gridcell");
  const row = element("div", "row", ...cells);
  row.id = `function-${fn}`;
  row.setAttribute("role", "row");
  row.setAttribute("aria-selected", String(fn === chosenFunction()));
  row.style.top = `${index * TABLE_ROW_PIXELS}px`;
  return row;
}

function drawRowsInView() {
  const table = byId("table"), first = Math.floor(table.scrollTop / TABLE_ROW_PIXELS);
  const count = Math.min(tableRows().length - first, Math.ceil(table.clientHeight / TABLE_ROW_PIXELS) + 1);
  fill(byId("rows"), Array.from({ length: count }, (_, index) => makeTableRow(first + index)));
  table.setAttribute("aria-activedescendant", `function-${chosenFunction()}`);
}

const drawHeadings = remembered(() => [tableRows()], () => {
  const headings = tableColumns().map((column) => {
    const heading = element("span", "", column.title);
    heading.setAttribute("role", "columnheader");
    if (column === sortedColumn()) heading.setAttribute("aria-sort", "descending");
    heading.dataset.sort = column.id;
    heading.addEventListener("click", () => go({ sort: column.id }));
    return heading;
  });
  byId("headings").replaceChildren(...headings, element("span", "name", "Function"));
  const callsWidth = Math.max(7, formatCount(selection().main.allCalls).length + 1);
  /** @param {import("./columns.js").Column} column */
  const widthOf = ({ id }) =>
    (id.startsWith("calls") ? `${callsWidth}ch` : ["self", "total"].includes(id) ? "var(--amount)" : "var(--short)");
  byId("table").style.setProperty("--columns", `${tableColumns().map(widthOf).join(" ")} minmax(12em, 1fr)`);
  byId("rows").style.height = `${tableRows().length * TABLE_ROW_PIXELS}px`;
  byId("table").scrollTop = 0;
});

export function drawTable() {
  drawHeadings();
  drawRowsInView();
  const frame = followedFrame(), count = formatMany(tableRows().length, "function");
  const isZoomed = view.zoom && view.view !== "source";
  byId("unknown-calls").hidden = !(hasUncounted && tableSums().hasCalls);
  if (frame) byId("caption").replaceChildren(`${count} in the stacks through `, nameElement(frame.fn));
  else byId("caption").replaceChildren(isZoomed ? `${count} in all stacks, not just the zoom` : count);
}

/** @param {KeyboardEvent} event */
function pressInTable(event) {
  const table = byId("table"), rows = tableRows(), here = rows.indexOf(chosenFunction());
  const page = Math.floor(table.clientHeight / TABLE_ROW_PIXELS) - 1;
  /** @type {Record<string, number | undefined>} */
  const places = {
    ArrowUp: here - 1, ArrowDown: here + 1, PageUp: here - page, PageDown: here + page, Home: 0, End: rows.length,
  };
  const place = places[event.key];
  if (event.key === "Enter" && here !== NONE) go(toSource(chosenFunction()));
  if (place === undefined || !rows.length) return;
  event.preventDefault();
  const index = Math.max(0, Math.min(place, rows.length - 1)), top = index * TABLE_ROW_PIXELS;
  table.scrollTop = Math.min(top, Math.max(table.scrollTop, top + 2 * TABLE_ROW_PIXELS - table.clientHeight));
  adjust(toFunction(rows.at(index)));
}

export function listenToTable() {
  const table = byId("table");
  /** @param {MouseEvent} event */
  const functionAt = ({ clientY }) => {
    const index = Math.floor((clientY - byId("rows").getBoundingClientRect().top) / TABLE_ROW_PIXELS);
    return tableRows().at(Math.max(0, Math.min(index, tableRows().length - 1)));
  };
  byId("rows").addEventListener("click", (event) => go((event.detail > 1 ? toSource : toFunction)(functionAt(event))));
  table.addEventListener("scroll", drawRowsInView);
  table.addEventListener("keydown", (event) => isPlainKey(event) && pressInTable(event));
  new ResizeObserver(drawRowsInView).observe(table);
}

export function sortByNextColumn() {
  const columns = tableColumns();
  go({ sort: columns[(columns.indexOf(sortedColumn()) + 1) % columns.length].id });
}
