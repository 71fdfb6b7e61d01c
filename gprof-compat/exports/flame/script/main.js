// Starts the page, and draws whatever view the address holds.
import { followAddress, view } from "./address.js";
import { darkScheme } from "./colours.js";
import { drawControls, listenToControls } from "./controls.js";
import { drawDetails, listenToDetails, walkButtons } from "./details.js";
import { byId } from "./dom.js";
import { zoomedCaller, zoomedFrame } from "./frames.js";
import { Graph } from "./graph.js";
import { drawPickers, listenToPickers } from "./pickers.js";
import { hasRuns, isComparison } from "./profile.js";
import { drawSource } from "./source.js";
import { describeRuns, drawSummary } from "./summary.js";
import { drawTable, listenToTable } from "./table.js";
import { hideTooltip } from "./tooltip.js";

const graphs = [new Graph("graph", "zoom", zoomedFrame), new Graph("caller-graph", "callers", zoomedCaller)];

function drawPage() {
  document.body.dataset.view = view.view;
  hideTooltip();
  drawControls();
  drawPickers();
  drawSummary();
  drawDetails();
  drawSource();
  drawTable();
  for (const graph of graphs) graph.draw();
}

document.body.classList.toggle("comparison", isComparison);
document.body.classList.toggle("blocks", hasRuns);
describeRuns();
listenToControls();
listenToPickers();
listenToTable();
listenToDetails();
walkButtons(byId("source"));
darkScheme.addEventListener("change", drawPage);
followAddress(drawPage);
