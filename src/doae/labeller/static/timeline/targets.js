// What lies under the pointer, and the tooltip that describes it.

/** @import {Selection, Span} from "../types.d.ts" */
import { byId } from "../dom.js";
import { formatSpan, percent, stateName } from "../format.js";
import { shownLabels } from "../saving.js";
import { shownPredictions } from "../selecting.js";
import { clamp, includes, widened } from "../spans.js";
import { store } from "../store.js";
import { pixelsOf, timeAt, xOf } from "./canvas.js";
import { ROWS } from "./rows.js";

// How near the pointer must be to grab an edge, or to snap to one.
const EDGE_PIXELS = 5;
/** @type {Record<string, string>} */
const ORIGINS = {
  drawn: "chosen by you",
  suggested: "on a suggested stretch",
  random: "on a random stretch",
  accepted: "accepted from the model, so never scored",
  state: "from a named state",
  file: "from the recording or its annotation file",
};

/** @param {MouseEvent} event */
export function placeOf(event) {
  const rows = byId("rows").getBoundingClientRect();
  const x = event.clientX - rows.left;
  const row = Math.floor(((event.clientY - rows.top) / rows.height) * ROWS.length);
  /** @type {"axis" | typeof ROWS[number] | "signals"} */
  const part = row < 0 ? "axis" : (ROWS[row] ?? "signals");
  return { x, time: timeAt(x), part };
}

/** @typedef {ReturnType<typeof placeOf>} Place */

/** @template {Span} S @param {S[]} spans @param {number} time */
function spanAt(spans, time) {
  // A sliver can be hit from just beside it.
  const slack = timeAt(2) - timeAt(0);
  return (
    spans.find((span) => includes(span, time)) ??
    spans.find((span) => includes(widened(span, slack), time))
  );
}

/**
 * The band at a place, as a click would select it.
 * @param {Place} place
 * @returns {(Selection & {description: string}) | undefined}
 */
export function bandAt({ part, time }) {
  if (part === "labels") {
    const label = spanAt(shownLabels(), time);
    if (!label) return undefined;
    return {
      ...label,
      kind: "label",
      description: `${label.label}, ${ORIGINS[label.origin] ?? label.origin}`,
    };
  }
  if (part === "model" || part === "confidence") {
    const bout = spanAt(shownPredictions(), time);
    if (!bout) return undefined;
    return {
      ...bout,
      kind: "prediction",
      description: `${bout.label}, ${percent(bout.confidence)} sure`,
    };
  }
  const state = part === "states" ? spanAt(store.rows?.states ?? [], time) : undefined;
  return state && { ...state, kind: "stretch", description: stateName(state.state) };
}

/**
 * The edge at a place: the selection's, or a label's in the row of labels.
 * @param {Place} place
 * @returns {{selection: Selection, fixed: number} | undefined} `fixed` is its other edge.
 */
export function edgeAt(place) {
  // A sliver is all edge, and would be changed by a drag that was meant to select.
  const inRow = (place.part === "labels" ? shownLabels() : []).filter(
    (label) => pixelsOf(label).width > EDGE_PIXELS,
  );
  // Of two labels that touch, the one under the pointer comes first.
  const labels = [...inRow.filter((label) => includes(label, place.time)), ...inRow];
  /** @type {Selection[]} */
  const candidates = labels.map(({ start, end, label }) => ({ kind: "label", start, end, label }));
  if (store.selection && place.part !== "axis") candidates.unshift(store.selection);
  for (const selection of candidates) {
    const toStart = Math.abs(xOf(selection.start) - place.x);
    const toEnd = Math.abs(xOf(selection.end) - place.x);
    if (Math.min(toStart, toEnd) > EDGE_PIXELS) continue;
    return { selection, fixed: toStart < toEnd ? selection.end : selection.start };
  }
  return undefined;
}

/**
 * The time under the pointer, or a label's edge close by, so that neighbours meet exactly.
 * @param {MouseEvent} event With Alt held, nothing snaps.
 * @param {Span} [moved] The label whose edge is being moved.
 */
export function snappedTime(event, moved) {
  const { x, time } = placeOf(event);
  const edges = shownLabels()
    .flatMap((label) => [label.start, label.end])
    .filter((edge) => edge !== moved?.start && edge !== moved?.end);
  const near = event.altKey
    ? undefined
    : edges.find((edge) => Math.abs(xOf(edge) - x) <= EDGE_PIXELS);
  const { start, end } = store.recording ?? store.view;
  return clamp(near ?? time, start, end);
}

/** @param {Place | null} place */
export function showTooltip(place) {
  const tooltip = byId("tooltip");
  const band = place && bandAt(place);
  tooltip.hidden = !band;
  if (!band || !store.recording) return;
  tooltip.textContent = `${band.description}\n${formatSpan(band, store.recording)}`;
  tooltip.style.left = `${clamp(place.x - 20, 0, store.plotWidth - tooltip.offsetWidth)}px`;
}
