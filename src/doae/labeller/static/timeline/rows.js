// The rows above the signals: my labels, the model's labels, its confidence, and the states.

/** @import {Rows, Span} from "../types.d.ts" */
import { stateName } from "../format.js";
import { shownLabels } from "../saving.js";
import { predictionsHidden, shownPredictions } from "../selecting.js";
import { length, overlap } from "../spans.js";
import { store } from "../store.js";
import { classLooks, drawBand, drawName, pale, stateLooks } from "./bands.js";
import { INK, keepDrawn, MUTED, pixelsOf, RULE, xOf } from "./canvas.js";

/** From the top down. They share the canvas equally, as their names share the column beside it. */
export const ROWS = /** @type {const} */ (["labels", "model", "confidence", "states"]);
const PADDING = 2;

/** @typedef {{top: number, height: number}} Row */

/** @param {Span} span @param {Row} row */
function boxOf(span, row) {
  const { left, width } = pixelsOf(span);
  // A hairline parts neighbours, where they are wide enough to spare it.
  return { left, width: width > 4 ? width - 1 : width, ...row };
}

/** @template {Span} S @param {S[]} spans */
function inView(spans) {
  return spans.filter((span) => overlap(span, store.view));
}

/** @param {CanvasRenderingContext2D} context @param {Row} row @param {string} text */
function drawNote(context, row, text) {
  context.fillStyle = MUTED;
  context.fillText(text, 8, row.top + row.height / 2);
}

/** @param {CanvasRenderingContext2D} context @param {Row} row */
function drawLabels(context, row) {
  const lookOf = classLooks();
  for (const label of inView(shownLabels())) {
    const box = boxOf(label, row);
    const look = lookOf(label.label);
    if (label.unsaved) {
      drawBand(context, box, pale(look));
      drawName(
        context,
        box,
        pale(look),
        store.saveError ? `${label.label} (not saved)` : label.label,
      );
      context.strokeStyle = INK;
      context.setLineDash([3, 3]);
      context.strokeRect(box.left + 0.5, box.top + 0.5, box.width - 1, box.height - 1);
    } else {
      drawBand(context, box, look);
      drawName(context, box, look, label.origin === "accepted" ? `✓ ${label.label}` : label.label);
    }
  }
}

/** @param {CanvasRenderingContext2D} context @param {Row} row */
function drawPredictions(context, row) {
  const model = store.status?.model;
  const bouts = inView(shownPredictions());
  const lookOf = classLooks();
  for (const bout of bouts) {
    const box = boxOf(bout, row);
    drawBand(context, box, lookOf(bout.label));
    drawName(context, box, lookOf(bout.label), bout.label);
  }
  if (predictionsHidden()) drawNote(context, row, "Hidden, so that the test is fair.");
  else if (bouts.length === 0 && model?.status !== "fresh")
    drawNote(context, row, model?.message ?? "");
}

/** @param {CanvasRenderingContext2D} context @param {Row} row @param {Rows} rows */
function drawConfidence(context, row, rows) {
  const column = length(rows) / rows.confidence.length;
  context.fillStyle = "#b4bcc5";
  context.beginPath();
  rows.confidence.forEach((confidence, index) => {
    if (confidence === null) return;
    const left = Math.round(xOf(rows.start + index * column));
    const right = Math.round(xOf(rows.start + (index + 1) * column));
    context.rect(left, row.top + row.height, right - left, -confidence * row.height);
  });
  context.fill();
}

/** @param {CanvasRenderingContext2D} context @param {Row} row @param {Rows} rows */
function drawStates(context, row, rows) {
  const lookOf = stateLooks();
  for (const span of inView(rows.states)) {
    const box = boxOf(span, row);
    const name = stateName(span.state);
    const fits = context.measureText(name).width + 8 < box.width;
    drawBand(context, box, lookOf(span.state));
    drawName(context, box, lookOf(span.state), fits ? name : name.replace(/\D+/, ""));
  }
}

/** @param {CanvasRenderingContext2D} context @param {number} width @param {number} height */
function draw(context, width, height) {
  const step = height / ROWS.length;
  const [labels, model, confidence, states] = ROWS.map((_, index) => ({
    top: index * step + PADDING,
    height: step - 2 * PADDING - 1,
  }));
  context.fillStyle = RULE;
  for (let index = 1; index <= ROWS.length; index++)
    context.fillRect(0, index * step - 1, width, 1);
  drawLabels(context, labels);
  drawPredictions(context, model);
  if (!store.rows) return;
  if (!predictionsHidden()) drawConfidence(context, confidence, store.rows);
  drawStates(context, states, store.rows);
}

/** What a plot that shows labels depends on. */
export function labelInputs() {
  return [
    store.view,
    store.plotWidth,
    store.rows,
    store.unsaved,
    store.justSaved,
    store.status?.classes,
  ];
}

export function startRows() {
  const inputs = () => [
    ...labelInputs(),
    store.status?.model,
    store.states,
    store.visit,
    store.saveError,
  ];
  keepDrawn("rows", inputs, draw);
}
