// Which recording is open, which part of it shows, and where the cursor is.

/** @import {Recording, Span, Stretch} from "./types.d.ts" */
import { get } from "./api.js";
import { frameLength } from "./format.js";
import { clamp, covers, includes, length, middle, widened } from "./spans.js";
import { store, update, watch } from "./store.js";

const FEWEST_FRAMES = 8;
// A stretch is judged against what surrounds it: this many of its own lengths on each side.
const CONTEXT = 2;
// Browsers limit how often a page may change its address.
const ADDRESS_DELAY_MS = 300;

let latestOpening = 0;

/** @param {number} number @returns {Promise<Recording>} */
export async function fetchRecording(number) {
  return { ...(await get("recording", { recording: number })), number };
}

/**
 * Open a recording and show the whole of it.
 * @param {number} number
 * @returns {Promise<boolean>} False if another was asked for in the meantime.
 */
export async function openRecording(number) {
  const opening = ++latestOpening;
  if (store.recording?.number === number) return true;
  const recording = await fetchRecording(number);
  if (opening !== latestOpening) return false;
  const { start, end } = recording;
  update({
    recording,
    view: { start, end },
    cursor: start,
    rows: null,
    selection: null,
    visit: null,
  });
  return true;
}

/** Open a neighbour in the list. @param {1 | -1} step */
export async function openNeighbour(step) {
  const number = store.listed[store.listed.indexOf(store.recording?.number ?? -1) + step];
  if (number !== undefined) await openRecording(number);
}

/** Show a span, or the nearest that lies within the recording. @param {Span} span */
export function show(span) {
  const { recording } = store;
  if (!recording) return;
  const width = allowedLength(length(span), recording);
  const start = clamp(middle(span) - width / 2, recording.start, recording.end - width);
  update({ view: { start, end: start + width } });
}

/** @param {number} wanted @param {Recording} recording */
function allowedLength(wanted, recording) {
  return Math.min(Math.max(wanted, FEWEST_FRAMES * frameLength(recording)), length(recording));
}

/** @param {Stretch} stretch @returns {Promise<boolean>} As `openRecording`. */
export async function showInContext(stretch) {
  if (!(await openRecording(stretch.recording))) return false;
  show(widened(stretch, CONTEXT * length(stretch)));
  moveCursor(stretch.start);
  return true;
}

/** Pan to a span if it is out of sight. @param {Span} span */
export function reveal(span) {
  const { view } = store;
  if (covers(view, span)) return;
  const width = Math.max(length(view), 1.2 * length(span));
  show(widened(span, (width - length(span)) / 2));
}

/**
 * @param {number} factor Above 1 shows more.
 * @param {number} [anchor] The time that stays in place.
 */
export function zoom(factor, anchor) {
  const { view, recording, cursor } = store;
  if (!recording) return;
  const fixed = anchor ?? (includes(view, cursor) && cursor > view.start ? cursor : middle(view));
  const width = allowedLength(length(view) * factor, recording);
  const start = fixed - ((fixed - view.start) * width) / length(view);
  show({ start, end: start + width });
}

export function zoomToSelection() {
  if (store.selection) show(widened(store.selection, length(store.selection) / 4));
}

export function showWhole() {
  if (store.recording) show(store.recording);
}

/** @param {number} share Of the view's length. */
export function pan(share) {
  const shift = share * length(store.view);
  show({ start: store.view.start + shift, end: store.view.end + shift });
}

/** @param {number} time */
export function moveCursor(time) {
  const { recording, selection } = store;
  if (!recording) return;
  const cursor = clamp(time, recording.start, recording.end);
  update({ cursor });
  if (selection?.kind === "growing") {
    const end = Math.max(cursor, selection.start + frameLength(recording));
    update({ selection: { ...selection, end } });
  }
}

/** Open the place that the address names, and keep it there for a reload or a second tab. */
export async function restorePlace() {
  const [number, start, end] = location.hash.slice(1).split(",").map(Number);
  await openRecording(store.recordings[number] ? number : 0);
  if (start < end) {
    show({ start, end });
    moveCursor(start);
  }
  let timer = 0;
  watch(
    () => [store.view],
    () => {
      const place = `#${store.recording?.number},${store.view.start},${store.view.end}`;
      clearTimeout(timer);
      timer = setTimeout(() => history.replaceState(null, "", place), ADDRESS_DELAY_MS);
    },
  );
}
