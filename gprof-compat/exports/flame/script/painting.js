// Where a graph's frames lie, and how they look. Only the rows in view are painted.
import { frameColour, plainColour, waitingColour } from "./colours.js";
import { element } from "./dom.js";
import { fittedLabel } from "./names.js";
import { NONE, isComparison } from "./profile.js";
import { searchMatches } from "./selection.js";

export const ROW_PIXELS = 20;
const NARROWEST_FRAME_PIXELS = 1.5, NARROWEST_LABEL_PIXELS = 26, CHARACTER_PIXELS = 6.6;
const WAITING_PIXELS = 3;

/**
 * @typedef {import("./frames.js").Frame} Frame
 * @typedef {{frame: Frame, left: number, width: number}} Box
 * @typedef {{boxes: Box[], crowds: {left: number, width: number}[]}} Row
 *   From left to right. A crowd stands for frames that are too narrow to draw.
 */

/**
 * @param {Frame} zoomed
 * @param {number} pixels
 * @returns {Row[]}
 */
export function layOut(zoomed, pixels) {
  if (!zoomed.width) return [];
  const scale = pixels / zoomed.width;
  /** @type {Row[]} */
  const rows = zoomed.ancestry.map((frame) => ({ boxes: [{ frame, left: 0, width: pixels }], crowds: [] }));
  for (;;) {
    /** @type {Row} */
    const row = { boxes: [], crowds: [] };
    for (const box of rows[rows.length - 1].boxes) {
      let left = box.left, crowded = 0;
      for (const frame of box.frame.children) {
        const width = frame.width * scale;
        if (width < NARROWEST_FRAME_PIXELS) {
          crowded += width;
        } else {
          row.boxes.push({ frame, left, width });
          left += width;
        }
      }
      if (crowded) row.crowds.push({ left, width: crowded });
    }
    if (!row.boxes.length && !row.crowds.length) return rows;
    rows.push(row);
  }
}

/**
 * Paints a row's boxes, and returns the labels that go over them.
 * @param {CanvasRenderingContext2D} context
 * @param {Row} row
 * @param {number} top
 * @param {{zoomed: Frame, marked: number, cursor: Frame | null, ink: string}} emphasis
 */
export function paintRow(context, row, top, { zoomed, marked, cursor, ink }) {
  const matches = searchMatches(), height = ROW_PIXELS - 1, labels = [];
  context.globalAlpha = 0.6;
  context.fillStyle = plainColour();
  for (const { left, width } of row.crowds) context.fillRect(left, top + 5, width, height - 10);

  for (const { frame, left, width } of row.boxes) {
    const isMatch = Boolean(matches?.[frame.fn]), inner = width > 4 ? width - 1 : width - 0.4;
    const isDimmed = matches ? !isMatch : frame.depth < zoomed.depth;
    context.globalAlpha = isDimmed ? 0.3 : 1;
    context.fillStyle = frameColour(frame);
    context.fillRect(left, top, inner, height);
    if (!isComparison && frame.other) {
      context.fillStyle = waitingColour();
      context.fillRect(left, top + height - WAITING_PIXELS, (inner * frame.other) / frame.main, WAITING_PIXELS);
    }
    if (frame === cursor || (frame.fn === marked && marked !== NONE)) {
      const line = frame === cursor ? 2.5 : 1;
      Object.assign(context, { globalAlpha: 1, strokeStyle: ink, lineWidth: line });
      context.strokeRect(left + line / 2, top + line / 2, inner - line, height - line);
    }
    if (width < NARROWEST_LABEL_PIXELS) continue;
    const text = fittedLabel(frame.fn, (width - 8) / CHARACTER_PIXELS);
    const label = element("div", "frame", text);
    label.classList.toggle("dimmed", isDimmed);
    label.classList.toggle("match", isMatch);
    label.classList.toggle("inlined", frame.isInlined);
    label.style.cssText = `left:${left}px;top:${top}px;width:${width}px`;
    labels.push(label);
  }
  return labels;
}
