// One signal as a line through its frames or, where they outnumber the pixels, as each column's
// lowest and highest value. Either way a spike of one frame shows.

/** @import {Channel, Envelope, Frames, Trace} from "../types.d.ts" */
import { formatNumber } from "../format.js";
import { clamp, includes, length } from "../spans.js";
import { store } from "../store.js";
import { xOf } from "./canvas.js";

const LINE = "#27384a";
const PADDING = 4;
// Frames this many pixels apart are marked with dots.
const DOTTED_PIXELS = 7;
// On each side, in usual ranges. A wild spike is cut off there, or it would flatten all else.
const MOST_WIDENING = 1;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Trace} trace
 * @param {Channel} channel
 * @param {number} top
 * @param {number} height
 * @returns {string[]} The values at the lane's foot and head.
 */
export function drawTrace(context, trace, channel, top, height) {
  const { low, high } = rangeOf(trace, channel);
  if (low > high) return ["", "no data"];
  const foot = top + height - PADDING;
  /** @param {number} value */
  const yOf = (value) => {
    const share = high > low ? (value - low) / (high - low) : 0.5;
    // What is off the scale runs to the lane's very edge.
    return clamp(foot - share * (height - 2 * PADDING), top, top + height - 1);
  };
  context.fillStyle = LINE;
  context.strokeStyle = LINE;
  if ("times" in trace) drawFrames(context, trace, yOf);
  else drawEnvelope(context, trace, yOf);
  // Enough digits to tell the two apart, as for air pressure.
  const offset = high > low ? Math.log10(Math.abs(high) / (high - low)) : 0;
  const digits = clamp(Math.ceil(offset) + 2, 3, 12);
  return [formatNumber(low, digits), formatNumber(high, digits)];
}

/**
 * The recording's usual range, so that rest looks flat beside movement, widened to what is in view.
 * @param {Trace} trace
 * @param {Channel} channel
 */
function rangeOf(trace, { low, high }) {
  const seen = rangeInView(trace);
  if (store.fitHeight || low === null || high === null || low === high) return seen;
  const limit = MOST_WIDENING * (high - low);
  return { low: clamp(seen.low, low - limit, low), high: clamp(seen.high, high, high + limit) };
}

/** With no value in view, `low` is above `high`. @param {Trace} trace */
function rangeInView(trace) {
  const range = { low: Number.POSITIVE_INFINITY, high: Number.NEGATIVE_INFINITY };
  for (const values of "times" in trace ? [trace.values] : [trace.low, trace.high]) {
    values.forEach((value, index) => {
      if (value === null || !includes(store.view, timeOf(trace, index))) return;
      range.low = Math.min(range.low, value);
      range.high = Math.max(range.high, value);
    });
  }
  return range;
}

/** @param {Trace} trace @param {number} index */
function timeOf(trace, index) {
  if ("times" in trace) return trace.times[index];
  return trace.start + (index * length(trace)) / trace.low.length;
}

/** @param {CanvasRenderingContext2D} context @param {Envelope} trace @param {(value: number) => number} yOf */
function drawEnvelope(context, trace, yOf) {
  const first = Math.round(xOf(trace.start));
  const step = (xOf(trace.end) - xOf(trace.start)) / trace.low.length;
  const width = Math.max(1, Math.round(step));
  for (let index = 0; index < trace.low.length; index++) {
    const left = Math.round(first + index * step);
    const low = trace.low[index];
    const high = trace.high[index];
    if (low === null || high === null || left + width < 0 || left > store.plotWidth) continue;
    // Each column reaches to the one before, so that a steep slope is unbroken.
    const head = yOf(Math.max(high, trace.low[index - 1] ?? high));
    const foot = yOf(Math.min(low, trace.high[index - 1] ?? low));
    context.fillRect(left, head - 0.5, width, foot - head + 1);
  }
}

/** @param {CanvasRenderingContext2D} context @param {Frames} trace @param {(value: number) => number} yOf */
function drawFrames(context, { times, values, breaks }, yOf) {
  const afterGap = new Set(breaks);
  /** @param {number} index */
  const joinsPrevious = (index) =>
    typeof values[index - 1] === "number" &&
    typeof values[index] === "number" &&
    !afterGap.has(index);
  const spacing = (xOf(times[times.length - 1]) - xOf(times[0])) / times.length;
  context.lineJoin = "bevel";
  context.beginPath();
  values.forEach((value, index) => {
    if (value === null) return;
    const x = xOf(times[index]);
    const y = yOf(value);
    if (joinsPrevious(index)) context.lineTo(x, y);
    else context.moveTo(x, y);
    const isAlone = !joinsPrevious(index) && !joinsPrevious(index + 1);
    if (spacing >= DOTTED_PIXELS) context.fillRect(x - 1.5, y - 1.5, 3, 3);
    else if (isAlone) context.fillRect(x - 1, y - 1, 2, 2);
  });
  context.stroke();
}
