// What the user can do to labels.

/** @import {Selection, Stretch, Visit} from "./types.d.ts" */
import { formatDuration } from "./format.js";
import { change, flush, save, shownLabels } from "./saving.js";
import { select, selectBout, shownPredictions } from "./selecting.js";
import { covers, includes, length, overlap, without } from "./spans.js";
import { store, update } from "./store.js";
import { toast } from "./toast.js";
import { reveal, showInContext } from "./view.js";
import { goTo, nameState, visitAnother } from "./visiting.js";

export const NO_CLASS = "(none)";
const SKIPPED = "(skip)";
// What is left of a visited stretch is not asked about if it is less than this share.
const NEGLIGIBLE = 0.1;

/** The last visit that was answered. An undo returns to it. @type {Visit | null} */
let answered = null;

/** @param {string} label */
export async function labelSelection(label) {
  const { selection, recording } = store;
  if (!selection || !recording) {
    toast("First drag across the signals to select a stretch.");
    return;
  }
  if (selection.kind === "prediction" && selection.label === label) {
    // The class and the edges are the model's own, so this must not count towards its score.
    await accept();
    return;
  }
  const { start, end } = selection;
  save({
    action: "label",
    recording: recording.number,
    start,
    end,
    label,
    origin: originOf(selection),
  });
  await afterAnswer(selection, label);
}

/** @param {Selection} selection */
function originOf(selection) {
  const { visit } = store;
  const isModelsChoice = visit?.kind === "suggested" || visit?.kind === "doubtful";
  if (isModelsChoice && overlap(visit.stretch, selection)) return "suggested";
  // Whatever reaches beyond a random stretch was chosen by the user, not by chance.
  if (visit?.kind === "random" && covers(visit.stretch, selection)) return "random";
  return "drawn";
}

/**
 * During a visit, select what is left of its stretch, or go on to another.
 * @param {Selection} selection
 * @param {string} label
 */
async function afterAnswer(selection, label) {
  const { visit, recording } = store;
  update({ selection: null });
  if (!visit || !recording || !overlap(selection, visit.stretch)) return;
  const rest = shownLabels()
    .reduce(without, [visit.stretch])
    .find((part) => length(part) > NEGLIGIBLE * length(visit.stretch));
  if (rest) {
    select("stretch", rest);
    return;
  }
  answered = visit;
  if (!(await flush()) || store.refusal) return;
  toast(`Saved ${formatDuration(length(selection), recording)} as ${label}.`);
  if (store.visit === visit && !store.selection) await visitAnother();
}

/** Take the model's answer for the selected bout, the suggested stretch, or the bout at the cursor. */
export async function accept() {
  const { selection, recording, visit, cursor } = store;
  if (!recording) return;
  if (visit?.state) {
    await nameState(visit.state);
    return;
  }
  if (selection?.kind === "stretch" && visit?.label && overlap(selection, visit.stretch)) {
    const { start, end } = selection;
    const stretch = { recording: recording.number, start, end, label: visit.label };
    // Accepting fills only what is unlabelled, and a doubtful stretch has a label.
    if (visit.kind === "doubtful") save({ action: "label", ...stretch, origin: "accepted" });
    else save({ action: "accept", ...stretch });
    await afterAnswer(selection, visit.label);
    return;
  }
  const bout = selection ?? shownPredictions().find((other) => includes(other, cursor));
  if (!bout || (selection && selection.kind !== "prediction")) {
    toast("First click a bout in the Model row.");
    return;
  }
  const { start, end, label } = bout;
  save({ action: "accept", recording: recording.number, start, end, label });
  update({ selection: null });
  selectBout(1, bout);
}

export function eraseSelection() {
  const { selection, recording } = store;
  if (!selection || !recording) {
    toast("First click a label, or drag across the labels to erase.");
    return;
  }
  save({
    action: "erase",
    recording: recording.number,
    start: selection.start,
    end: selection.end,
  });
  update({ selection: null });
}

export async function skip() {
  const { visit } = store;
  if (visit?.kind === "suggested") {
    // On record, so that it is not suggested again.
    save({ action: "label", ...visit.stretch, label: SKIPPED, origin: "suggested" });
  }
  await visitAnother();
}

export async function undo() {
  if (store.saveError && store.unsaved.length > 0) {
    update({ unsaved: store.unsaved.slice(0, -1), selection: null });
    await flush();
    return;
  }
  const { stretch } = await change("undo");
  const visit = answered;
  answered = null;
  // Answered again, the stretch then keeps its origin.
  const wasVisited =
    visit && stretch?.recording === visit.stretch.recording && covers(stretch, visit.stretch);
  if (wasVisited) await goTo(visit);
  else await showChanged(stretch);
}

export async function redo() {
  await showChanged((await change("redo")).stretch);
}

/** @param {Stretch | null} stretch */
async function showChanged(stretch) {
  update({ selection: null, visit: null });
  if (!stretch) return;
  if (stretch.recording === store.recording?.number) reveal(stretch);
  else if (!(await showInContext(stretch))) return;
  update({ selection: { kind: "stretch", start: stretch.start, end: stretch.end } });
}
