// A flame graph that scrolls, and answers to the pointer and the keyboard.
import { functionWithKey, go, keyOf, view } from "./address.js";
import { byId, element, fill, isPlainKey } from "./dom.js";
import { toSource } from "./navigation.js";
import { ROW_PIXELS, layOut, paintRow } from "./painting.js";
import { NONE } from "./profile.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @typedef {import("./painting.js").Box} Box */

export class Graph {
  /**
   * @param {string} id
   * @param {"zoom" | "callers"} field Where the address keeps its zoom.
   * @param {() => import("./frames.js").Frame} findZoomed
   */
  constructor(id, field, findZoomed) {
    this.field = field;
    this.findZoomed = findZoomed;
    this.scroller = byId(id);
    this.canvas = element("canvas", "");
    this.labels = element("div", "labels");
    this.sheet = element("div", "sheet", element("div", "window", this.canvas, this.labels));
    this.scroller.append(this.sheet);
    /** @type {import("./painting.js").Row[]} */
    this.rows = [];
    /** @type {import("./frames.js").Frame | null} */
    this.zoomed = null;
    /** @type {Box | undefined} The keyboard's place. */
    this.cursor = undefined;
    this.pixels = 0;
    this.listen();
  }

  listen() {
    const { scroller } = this;
    /** @type {Box | undefined} A double click's first click zooms, which moves the frames. */
    let clicked;
    scroller.addEventListener("click", (event) => {
      if (event.detail > 1) return;
      clicked = this.boxAt(event);
      if (clicked) this.zoomTo(clicked.frame);
    });
    scroller.addEventListener("dblclick", () => clicked && clicked.frame.fn !== NONE && go(toSource(clicked.frame.fn)));
    scroller.addEventListener("mousemove", (event) => {
      const box = this.boxAt(event);
      scroller.style.cursor = box ? "pointer" : "";
      if (box) showTooltip(box.frame, event.clientX, event.clientY);
      else hideTooltip();
    });
    scroller.addEventListener("mouseleave", hideTooltip);
    scroller.addEventListener("blur", hideTooltip);
    for (const type of ["scroll", "focus", "blur"]) scroller.addEventListener(type, () => this.paint());
    scroller.addEventListener("keydown", (event) => {
      if (isPlainKey(event) && this.press(event.key)) event.preventDefault();
    });
    new ResizeObserver(() => this.draw()).observe(scroller);
  }

  /** @param {MouseEvent} event */
  boxAt({ clientX, clientY }) {
    const { left, top } = this.sheet.getBoundingClientRect(), x = clientX - left;
    const row = this.rows[Math.floor((clientY - top) / ROW_PIXELS)];
    return row?.boxes.find((box) => x >= box.left && x < box.left + box.width);
  }

  /** @param {import("./frames.js").Frame} frame */
  zoomTo(frame) {
    const chooses = view.view !== "sandwich" && frame.fn !== NONE;
    go({ [this.field]: frame.path, ...(chooses && { function: keyOf(frame.fn) }) });
  }

  /**
   * Returns whether the key means something here.
   * @param {string} key
   */
  press(key) {
    if (!this.cursor) return false;
    const { frame } = this.cursor, { boxes } = this.rows[frame.depth];
    if (key === "Enter") {
      this.zoomTo(frame);
      return true;
    }
    /** @type {Record<string, (() => Box | undefined) | undefined>} */
    const moves = {
      ArrowLeft: () => boxes[boxes.findIndex((box) => box.frame === frame) - 1],
      ArrowRight: () => boxes[boxes.findIndex((box) => box.frame === frame) + 1],
      ArrowUp: () => this.rows[frame.depth - 1]?.boxes.find((box) => box.frame === frame.parent),
      ArrowDown: () => this.rows[frame.depth + 1]?.boxes.find((box) => box.frame.parent === frame),
    };
    const move = moves[key];
    if (!move) return false;
    this.cursor = move() ?? this.cursor;
    this.reveal(this.cursor.frame.depth, 1);
    this.paint();
    const { left, top } = this.sheet.getBoundingClientRect();
    showTooltip(this.cursor.frame, left + this.cursor.left, top + (this.cursor.frame.depth + 0.6) * ROW_PIXELS);
    return true;
  }

  /**
   * @param {number} depth
   * @param {number} rows How many from there on should be in view.
   */
  reveal(depth, rows) {
    const { scroller } = this, least = (depth + rows) * ROW_PIXELS - scroller.clientHeight;
    scroller.scrollTop = Math.min(depth * ROW_PIXELS, Math.max(scroller.scrollTop, least));
  }

  draw() {
    const pixels = this.sheet.clientWidth;
    if (!pixels) return;
    const zoomed = this.findZoomed();
    if (zoomed !== this.zoomed || pixels !== this.pixels) {
      this.rows = layOut(zoomed, pixels);
      this.cursor = this.rows[zoomed.depth]?.boxes[0];
      this.sheet.style.height = `${this.rows.length * ROW_PIXELS}px`;
      if (zoomed !== this.zoomed) this.reveal(zoomed.depth, Math.min(this.rows.length - zoomed.depth, 8));
      [this.zoomed, this.pixels] = [zoomed, pixels];
    }
    this.paint();
  }

  paint() {
    const { scroller, canvas, zoomed } = this, context = canvas.getContext("2d");
    if (!zoomed || !context) return;
    const { scrollTop } = scroller, height = Math.min(scroller.clientHeight, this.rows.length * ROW_PIXELS);
    const size = { width: Math.round(this.pixels * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    canvas.style.cssText = `width:${this.pixels}px;height:${height}px`;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, this.pixels, height);
    const emphasis = {
      zoomed,
      marked: view.view === "sandwich" ? NONE : functionWithKey(view.function),
      cursor: document.activeElement === scroller ? this.cursor?.frame ?? null : null,
      ink: getComputedStyle(scroller).color,
    };
    const first = Math.floor(scrollTop / ROW_PIXELS), last = Math.ceil((scrollTop + height) / ROW_PIXELS);
    const labels = this.rows.slice(first, last).flatMap(
      (row, index) => paintRow(context, row, (first + index) * ROW_PIXELS - scrollTop, emphasis));
    fill(this.labels, this.rows.length ? labels : [element("p", "empty", "No time was sampled here.")]);
  }
}
