// What all the plots share: a sharp canvas, the page's inks, and the map from time to pixels.

/** @import {Span} from "../types.d.ts" */
import { contextOf, typedById } from "../dom.js";
import { clamp, length } from "../spans.js";
import { store, update, watch } from "../store.js";

export const INK = "#1c2024";
export const MUTED = "#5b636d";
export const RULE = "#e3e6ea";
export const FONT = `11px ${getComputedStyle(document.body).fontFamily}`;

/**
 * Clear and draw a canvas, in CSS pixels, whenever its size or one of the inputs has changed.
 * @param {string} id
 * @param {() => unknown[]} inputs
 * @param {(context: CanvasRenderingContext2D, width: number, height: number) => void} draw
 */
export function keepDrawn(id, inputs, draw) {
  const canvas = typedById(id, HTMLCanvasElement);
  const context = contextOf(canvas);
  let width = 0;
  let height = 0;
  new ResizeObserver(() => {
    width = canvas.clientWidth;
    height = canvas.clientHeight;
    update({});
  }).observe(canvas);

  watch(
    () => [width, height, devicePixelRatio, ...inputs()],
    () => {
      if (!width || !height) return;
      // Setting the size also clears the canvas and its settings.
      canvas.width = Math.round(width * devicePixelRatio);
      canvas.height = Math.round(height * devicePixelRatio);
      context.scale(devicePixelRatio, devicePixelRatio);
      context.font = FONT;
      context.textBaseline = "middle";
      draw(context, width, height);
    },
  );
}

/** @param {number} time @param {Span} view */
export function xOf(time, view = store.view) {
  return ((time - view.start) / length(view)) * store.plotWidth;
}

/** @param {number} x @param {Span} view */
export function timeAt(x, view = store.view) {
  return view.start + (x / store.plotWidth) * length(view);
}

/**
 * Where a span is drawn: at least a pixel wide, and cut off just outside the plot.
 * @param {Span} span
 * @param {Span} view
 */
export function pixelsOf(span, view = store.view) {
  const outside = 4;
  const left = Math.round(clamp(xOf(span.start, view), -outside, store.plotWidth + outside));
  const right = Math.round(clamp(xOf(span.end, view), -outside, store.plotWidth + outside));
  return { left, width: Math.max(1, right - left) };
}
