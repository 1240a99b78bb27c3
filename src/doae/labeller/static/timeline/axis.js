// The time axis.

/** @import {Recording} from "../types.d.ts" */
import { DAY, formatDate, formatTime, HOUR, MINUTE } from "../format.js";
import { length } from "../spans.js";
import { store } from "../store.js";
import { keepDrawn, MUTED, xOf } from "./canvas.js";

// Room for the longest time that is written.
const TICK_PIXELS = 100;
/** Round steps between a second and a day. Others are 1, 2 or 5 times a power of ten. */
const CLOCK_STEPS = [
  ...[1, 2, 5, 10, 15, 30],
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12, 24].map((hours) => hours * HOUR),
];

/** @param {number} least */
function decimalStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power;
}

/** @param {number} least @param {Recording} recording */
function roundStep(least, recording) {
  if (recording.rate === null) return decimalStep(Math.max(1, least));
  if (least < 1) return decimalStep(least);
  return CLOCK_STEPS.find((step) => step >= least) ?? DAY * decimalStep(least / DAY);
}

/** The round times in view. @param {Recording} recording */
export function ticks(recording) {
  const { view, plotWidth } = store;
  const step = roundStep((length(view) * TICK_PIXELS) / plotWidth, recording);
  const clock = recording.clock ?? 0;
  const first = Math.ceil((view.start + clock) / step) * step - clock;
  const number = Math.floor((view.end - first) / step) + 1;
  return { step, times: Array.from({ length: number }, (_, index) => first + index * step) };
}

/** @param {CanvasRenderingContext2D} context @param {number} _width @param {number} height */
function draw(context, _width, height) {
  const { recording, plotWidth } = store;
  if (!recording || !plotWidth) return;
  const { step, times } = ticks(recording);
  context.fillStyle = MUTED;
  for (const time of times) {
    const x = Math.round(xOf(time));
    const isMidnight = (time + (recording.clock ?? 0)) % DAY === 0;
    const text = (isMidnight && formatDate(time, recording)) || formatTime(time, recording, step);
    context.fillRect(x, height / 3, 1, height);
    context.fillText(text, x + 4, height / 2 + 1);
  }
}

export function startAxis() {
  keepDrawn("axis", () => [store.view, store.plotWidth], draw);
}
