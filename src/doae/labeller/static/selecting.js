// Choosing the stretch that the next key acts on.

/** @import {Bout, Selection, Span} from "./types.d.ts" */
import { frameLength } from "./format.js";
import { save, shownLabels } from "./saving.js";
import { between, includes, length, middle, without } from "./spans.js";
import { store, update, watch } from "./store.js";
import { toast } from "./toast.js";
import { moveCursor, reveal } from "./view.js";

/** @param {Selection["kind"]} kind @param {Span & {label?: string}} span */
export function select(kind, { start, end, label }) {
  update({ selection: { kind, start, end, label } });
  moveCursor(start);
}

export function deselect() {
  update({ selection: null, visit: null, seeking: false });
}

/** A random stretch is a fair test only if the model's answer is not seen first. */
export function predictionsHidden() {
  return store.visit?.kind === "random";
}

/** @returns {Bout[]} */
export function shownPredictions() {
  return predictionsHidden() ? [] : (store.rows?.predictions ?? []);
}

/**
 * Select the nearest predicted bout that is not labelled yet.
 * @param {1 | -1} direction
 * @param {Span} [from]
 * @returns {boolean} Whether there is one, in or near the view.
 */
export function selectBout(
  direction,
  from = store.selection ?? between(store.cursor, store.cursor),
) {
  if (!store.recording) return false;
  const halfFrame = frameLength(store.recording) / 2;
  const open = shownLabels()
    .reduce(without, shownPredictions())
    .filter((bout) => length(bout) > halfFrame);
  const bout =
    direction > 0
      ? open.find((other) => other.end > from.end + halfFrame)
      : open.findLast((other) => other.start < from.start - halfFrame);
  if (!bout) return false;
  select("prediction", bout);
  reveal(bout);
  return true;
}

/** @param {1 | -1} direction */
export function stepThroughBouts(direction) {
  if (!selectBout(direction)) toast("No more unlabelled bouts are predicted in this view.");
}

/**
 * Give the selection new edges. If it is a label, that is an edit.
 * @param {Selection} selection
 * @param {Span} span
 */
export function moveEdges(selection, span) {
  if (!store.recording || length(span) <= 0) {
    update({ selection });
    return;
  }
  update({ selection: { ...selection, ...span } });
  if (selection.kind !== "label") return;
  const { start, end, label } = selection;
  const recording = store.recording.number;
  save({ action: "label", recording, ...span, label, replaces: { start, end } });
}

export function startAtCursor() {
  const { selection, cursor } = store;
  if (selection && selection.kind !== "growing" && cursor < selection.end) {
    moveEdges(selection, { start: cursor, end: selection.end });
  } else {
    select("growing", { start: cursor, end: cursor });
  }
}

/** With nothing selected, the stretch starts where the last label before the cursor ends. */
export function endAtCursor() {
  const { selection, cursor, view } = store;
  if (selection?.kind === "growing") {
    update({ selection: { ...selection, kind: "stretch" } });
  } else if (selection) {
    moveEdges(selection, { start: selection.start, end: cursor });
  } else {
    const ends = shownLabels().map((label) => label.end);
    const start = Math.max(view.start, ...ends.filter((end) => end < cursor));
    if (start < cursor) update({ selection: { kind: "stretch", start, end: cursor } });
  }
}

/** A bout that a refit has given to another class must not be accepted as the old one. */
function dropOutdatedBout() {
  const { selection } = store;
  if (selection?.kind !== "prediction") return;
  const now = shownPredictions().find((bout) => includes(bout, middle(selection)));
  if (!now || now.label === selection.label) return;
  update({ selection: { kind: "stretch", start: selection.start, end: selection.end } });
  toast(`The model now says ${now.label} here.`);
}

export function startSelecting() {
  watch(() => [store.rows], dropOutdatedBout);
}
