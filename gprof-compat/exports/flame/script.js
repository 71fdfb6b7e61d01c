"use strict";
// Names come from the profiled program, so they reach the page through textContent alone.

const ROW_PIXELS = 20, NARROWEST_FRAME_PIXELS = 1, NARROWEST_LABEL_PIXELS = 24;
const CHARACTER_PIXELS = 7, TABLE_ROWS = 25;
const LIBRARY_HUES = [205, 140, 178, 232, 85, 52];

const byId = (id) => document.getElementById(id);
const profile = JSON.parse(byId("profile").textContent);
const everything = { name: "all", label: "all", module: "" };
const view = { root: null, zoom: null, sort: "self", rows: TABLE_ROWS, picked: null };
const nodeOfFrame = new WeakMap();

function element(tag, text) {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

const formatCount = (count) => count.toLocaleString("en-US");
const formatShare = (amount) => `${((100 * amount) / (view.root.total || 1)).toFixed(1)}%`;

function formatAmount(amount) {
  if (profile.event) return formatCount(amount);
  return amount < 1e9 ? `${(amount / 1e6).toFixed(1)} ms` : `${(amount / 1e9).toFixed(3)} s`;
}

const formatPart = (amount) => `${formatAmount(amount)} (${formatShare(amount)})`;

// The program is orange, and each library has a hue of its own.
const libraries = [...new Set(profile.functions.map((entry) => entry.module))].filter(
  (module) => module && module !== profile.program);

function colour(module, name = "") {
  if (!module) return "hsl(210 10% 82%)";
  const shade = [...name.slice(0, 64)].reduce((sum, c) => (sum * 31 + c.codePointAt(0)) % 97, 48) / 97;
  if (module === profile.program) return `hsl(${18 + shade * 24} 92% ${66 + shade * 8}%)`;
  const hue = LIBRARY_HUES[libraries.indexOf(module) % LIBRARY_HUES.length];
  return `hsl(${hue} 55% ${68 + shade * 12}%)`;
}

// Returns a function that gives the chosen value, or undefined for all.
function makePicker(id, values) {
  const choices = [...new Set(values)].filter((value) => value !== null);
  choices.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const picker = byId(id);
  for (const choice of choices) picker.append(element("option", choice));
  picker.parentElement.hidden = choices.length === 0;
  picker.addEventListener("change", rebuild);
  return () => choices[picker.selectedIndex - 1];
}

const chosenThread = makePicker("thread", profile.labels.map((labels) => labels.thread));
const chosenRegion = makePicker("region", profile.labels.flatMap((labels) => labels.regions));

// Visits parents before children, and skips the children of a node for which visit gives false.
function walk(root, visit) {
  for (const pending = [root]; pending.length; ) {
    const node = pending.pop();
    if (visit(node) !== false) for (const child of node.children) pending.push(child);
  }
}

function buildTree(isChosen) {
  const makeNode = (entry, parent) =>
    ({ entry, parent, depth: parent ? parent.depth + 1 : 0, self: 0, total: 0, children: [] });
  const root = makeNode(everything, null), nodes = [];
  for (const [parent, index] of profile.nodes)
    nodes.push(makeNode(profile.functions[index], parent < 0 ? root : nodes[parent]));
  for (const [labels, index, amount] of profile.samples)
    if (isChosen[labels]) nodes[index].self += amount;
  for (const node of nodes.reverse()) {
    node.total += node.self;
    node.parent.total += node.total;
    if (node.total) node.parent.children.push(node);
  }
  return root;
}

function sumByFunction(isChosen) {
  for (const entry of profile.functions) Object.assign(entry, { self: 0, total: 0, calls: 0n });
  for (const [labels, index, count] of profile.calls)
    if (isChosen[labels]) profile.functions[index].calls += BigInt(count);
  walk(view.root, (node) => {
    node.children.sort((a, b) => b.total - a.total);
    if (!node.parent) return;
    node.entry.self += node.self;
    let outer = node.parent;
    while (outer && outer.entry !== node.entry) outer = outer.parent;
    if (!outer) node.entry.total += node.total;
  });
}

function rebuild() {
  const thread = chosenThread(), region = chosenRegion();
  const isChosen = profile.labels.map((labels) =>
    (thread === undefined || labels.thread === thread) &&
    (region === undefined || labels.regions.includes(region)));
  view.root = view.zoom = buildTree(isChosen);
  sumByFunction(isChosen);
  const calls = profile.functions.reduce((sum, entry) => sum + entry.calls, 0n);
  byId("totals").textContent = `${formatAmount(view.root.total)} ${profile.event ?? "of CPU time"}` +
    (calls ? `, ${formatCount(calls)} calls` : "");
  search();
}

// Outer namespaces give way first: the end of a C++ name says the most.
function fitLabel(label, pixels) {
  if (pixels < NARROWEST_LABEL_PIXELS) return "";
  const outerScope = /^(\(anonymous namespace\)|\w+(<>)?)::/;
  while (label.length * CHARACTER_PIXELS > pixels && outerScope.test(label))
    label = label.replace(outerScope, "");
  return label;
}

function makeFrame(node, left, share, pixels) {
  const frame = element("button", fitLabel(node.entry.label, share * pixels));
  frame.className = "frame";
  frame.classList.toggle("match", Boolean(node.entry.matches));
  frame.classList.toggle("ancestor", node.depth < view.zoom.depth);
  frame.ariaLabel = node.entry.label;
  frame.style.cssText = `left:${left * 100}%;width:${share * 100}%;top:${node.depth * ROW_PIXELS}px;` +
    `--colour:${colour(node.entry.module, node.entry.name)}`;
  nodeOfFrame.set(frame, node);
  return frame;
}

function drawGraph() {
  const graph = byId("graph"), pixels = graph.clientWidth, frames = new DocumentFragment();
  for (let node = view.zoom.parent; node; node = node.parent)
    frames.prepend(makeFrame(node, 0, 1, pixels));
  let deepest = 0;
  view.zoom.left = 0;
  walk(view.zoom, (node) => {
    const share = node.total / view.zoom.total;
    if (!(share * pixels >= NARROWEST_FRAME_PIXELS)) return false;
    frames.append(makeFrame(node, node.left, share, pixels));
    deepest = Math.max(deepest, node.depth);
    let left = node.left;
    for (const child of node.children) {
      child.left = left;
      left += child.total / view.zoom.total;
    }
    return true;
  });
  graph.replaceChildren(view.root.total ? frames : "No samples here.");
  graph.style.height = `${(deepest + 1) * ROW_PIXELS}px`;
  byId("reset").disabled = view.zoom === view.root;
  byId("details").hidden = true;
}

function makeTableRow(entry) {
  const row = document.createElement("tr");
  const calls = entry.calls ? formatCount(entry.calls) : "";
  const cells = [formatPart(entry.self), formatPart(entry.total), calls, entry.label, entry.module];
  row.append(...cells.map((text) => element("td", text)));
  row.title = entry.name;
  row.addEventListener("click", () => {
    view.picked = view.picked === entry ? null : entry;
    byId("search").value = view.picked ? entry.label : "";
    search();
  });
  return row;
}

function drawTable() {
  const searching = byId("search").value.trim() !== "";
  const entries = profile.functions.filter(
    (entry) => (entry.total || entry.calls) && (!searching || entry.matches));
  entries.sort((a, b) => Number(b[view.sort] - a[view.sort]) || b.total - a.total);
  const rows = new DocumentFragment();
  for (const entry of entries.slice(0, view.rows)) rows.append(makeTableRow(entry));
  byId("functions").replaceChildren(rows);
  byId("more").hidden = entries.length <= view.rows;
  byId("more").textContent = `Show all ${formatCount(entries.length)} functions`;
  for (const button of document.querySelectorAll("[data-sort]"))
    button.parentElement.ariaSort = button.dataset.sort === view.sort ? "descending" : null;
}

// A C++ function is found by its label: the full name holds every type that it mentions.
function search() {
  const wanted = byId("search").value.trim().toLowerCase();
  const mark = (field) => {
    for (const entry of profile.functions)
      entry.matches = view.picked ? entry === view.picked
                                  : wanted !== "" && entry[field].toLowerCase().includes(wanted);
    return profile.functions.some((entry) => entry.matches);
  };
  if (!mark("label")) mark("name");
  let matched = 0;
  walk(view.root, (node) => {
    if (node.entry.matches) matched += node.total;
    return !node.entry.matches;
  });
  byId("matched").textContent = wanted ? `Matched: ${formatPart(matched)}` : "";
  drawGraph();
  drawTable();
}

function zoomTo(node) {
  view.zoom = node;
  drawGraph();
}

function showDetails(frame, x, y) {
  const node = nodeOfFrame.get(frame), details = byId("details");
  details.hidden = !node;
  if (!node) return;
  const lines = [node.entry.name, node.entry.module,
                 `${formatPart(node.total)} here, of which self ${formatAmount(node.self)}`];
  if (node.entry.calls) lines.push(`${formatCount(node.entry.calls)} calls from all callers`);
  details.replaceChildren(...lines.map((line) => element("div", line)));
  details.style.left = "0";
  const fitsBelow = y + 16 + details.offsetHeight < innerHeight;
  details.style.left = `${Math.max(0, Math.min(x + 12, innerWidth - details.offsetWidth - 20))}px`;
  details.style.top = `${fitsBelow ? y + 16 : y - 16 - details.offsetHeight}px`;
}

function drawLegend() {
  for (const module of [profile.program, ...libraries]) {
    const key = element("span", module);
    key.style.setProperty("--colour", colour(module));
    byId("modules").append(key);
  }
}

function listen() {
  const on = (id, type, handler) => byId(id).addEventListener(type, handler);
  on("graph", "click", ({ target }) => nodeOfFrame.has(target) && zoomTo(nodeOfFrame.get(target)));
  on("graph", "mousemove", (event) => showDetails(event.target, event.clientX, event.clientY));
  on("graph", "focusin", ({ target }) => {
    const box = target.getBoundingClientRect();
    showDetails(target, box.left, box.bottom);
  });
  for (const type of ["mouseleave", "focusout"]) on("graph", type, () => showDetails(null));
  on("reset", "click", () => zoomTo(view.root));
  on("search", "input", () => {
    view.picked = null;
    search();
  });
  on("more", "click", () => {
    view.rows = Infinity;
    drawTable();
  });
  for (const button of document.querySelectorAll("[data-sort]"))
    button.addEventListener("click", () => {
      view.sort = button.dataset.sort;
      drawTable();
    });
  addEventListener("resize", drawGraph);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") zoomTo(view.root);
    if (event.key === "/" && event.target !== byId("search")) {
      event.preventDefault();
      byId("search").focus();
    }
  });
}

document.title = `${profile.program}: flame graph`;
byId("program").textContent = profile.program;
drawLegend();
listen();
rebuild();
