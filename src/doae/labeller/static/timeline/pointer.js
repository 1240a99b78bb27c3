// The mouse and trackpad on the timeline.

/** @import {Selection} from "../types.d.ts" */
import { byId, drag } from "../dom.js";
import { moveEdges, select } from "../selecting.js";
import { between, clamp, includes } from "../spans.js";
import { store, update } from "../store.js";
import { moveCursor, pan, zoom, zoomToSelection } from "../view.js";
import { bandAt, edgeAt, placeOf, showTooltip, snappedTime } from "./targets.js";

// A press that moves less than this is a click.
const DRAG_PIXELS = 4;
// The view's length changes by a factor of e for this much scrolling. A pinch reports far less.
const WHEEL_PIXELS = 350;
const PINCH_PIXELS = 100;
// For a wheel that counts in lines.
const LINE_PIXELS = 30;

/** @param {PointerEvent} press */
function dragToPan(press) {
  let last = press.clientX;
  drag(press, (event) => {
    pan((last - event.clientX) / store.plotWidth);
    last = event.clientX;
  });
}

/** @param {PointerEvent} press */
function dragCursor(press) {
  moveCursor(placeOf(press).time);
  drag(press, (event) => moveCursor(placeOf(event).time));
}

/** Select a new stretch, or move an edge. The cursor follows, so the video shows the edge. @param {PointerEvent} press */
function dragEdge(press) {
  const edge = edgeAt(placeOf(press));
  const fixed = edge?.fixed ?? snappedTime(press);
  /** @type {Selection} */
  const before = edge?.selection ?? { kind: "stretch", start: fixed, end: fixed };
  const kind = before.kind === "growing" ? "stretch" : before.kind;
  /** @type {number | null} */
  let moved = null;

  /** @param {PointerEvent} event */
  function move(event) {
    if (moved === null && Math.abs(event.clientX - press.clientX) < DRAG_PIXELS) return;
    moved = snappedTime(event, edge?.selection);
    update({ selection: { ...before, kind, ...between(fixed, moved) } });
    moveCursor(moved);
  }

  function release() {
    if (moved === null) click(press);
    else if (moved === fixed) update({ selection: null });
    else moveEdges({ ...before, kind }, between(fixed, moved));
  }

  drag(press, move, release);
}

/** @param {PointerEvent} event */
function click(event) {
  const place = placeOf(event);
  const band = bandAt(place);
  const { selection } = store;
  if (band) {
    select(band.kind, band);
    return;
  }
  const keeps = selection && (selection.kind === "growing" || includes(selection, place.time));
  if (!keeps) update({ selection: null });
  moveCursor(place.time);
}

/** @param {PointerEvent} press */
function onPress(press) {
  showTooltip(null);
  if (press.button !== 0 || press.shiftKey) dragToPan(press);
  else if (placeOf(press).part === "axis") dragCursor(press);
  else dragEdge(press);
}

/** @param {PointerEvent} event */
function onHover(event) {
  if (event.buttons) return;
  const place = placeOf(event);
  let cursor = "crosshair";
  if (edgeAt(place)) cursor = "ew-resize";
  else if (place.part === "axis" || bandAt(place)) cursor = "pointer";
  byId("plot").style.cursor = cursor;
  showTooltip(place);
}

/** @param {WheelEvent} event */
function onWheel(event) {
  event.preventDefault();
  showTooltip(null);
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
  const across = event.deltaX * unit;
  const down = event.deltaY * unit;
  if (Math.abs(across) > Math.abs(down)) {
    pan(across / store.plotWidth);
  } else if (event.shiftKey) {
    pan(down / store.plotWidth);
  } else {
    // Browsers report a pinch as a wheel with Ctrl held.
    const steps = down / (event.ctrlKey ? PINCH_PIXELS : WHEEL_PIXELS);
    zoom(Math.exp(clamp(steps, -1, 1)), placeOf(event).time);
  }
}

export function startPointer() {
  const plot = byId("plot");
  plot.addEventListener("pointerdown", onPress);
  plot.addEventListener("pointermove", onHover);
  plot.addEventListener("pointerleave", () => showTooltip(null));
  plot.addEventListener("wheel", onWheel, { passive: false });
  plot.addEventListener("dblclick", zoomToSelection);
  // The right button pans.
  plot.addEventListener("contextmenu", (event) => event.preventDefault());
}
