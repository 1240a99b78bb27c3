// Loading the signals on screen and drawing their lanes. What was loaded last is stretched to the
// view at once, and replaced when the new one comes.

/** @import {Recording, Spectrogram, Trace} from "../types.d.ts" */
import { get, keepLoaded } from "../api.js";
import { frameLength } from "../format.js";
import { columnsToLoad, MOST_COLUMNS } from "../loading.js";
import { shownLabels } from "../saving.js";
import { length } from "../spans.js";
import { store, update, watch } from "../store.js";
import { ticks } from "./axis.js";
import { classLooks } from "./bands.js";
import { FONT, keepDrawn, MUTED, pixelsOf, RULE, xOf } from "./canvas.js";
import { laneInputs, visibleLanes } from "./lanes.js";
import { labelInputs } from "./rows.js";
import { drawSpectrogram, fetchSpectrogram } from "./spectrogram.js";
import { drawTrace } from "./trace.js";

const FRAMES_PER_PIXEL = 3;

/** The open recording's, by the signal's name. @type {Map<string, Trace>} */
let traces = new Map();
/** @type {Map<string, Spectrogram>} */
let spectrograms = new Map();
/** The values at the foot and head of each lane, as last drawn. @type {{top: number, height: number, foot: string, head: string}[]} */
let scales = [];

/** The signals on screen that are drawn in one way. @param {boolean} asSpectrogram */
function visibleNames(asSpectrogram) {
  return visibleLanes()
    .map((lane) => lane.channel.name)
    .filter((name) => store.asSpectrogram.includes(name) === asSpectrogram);
}

async function loadTraces() {
  const { recording, plotWidth } = store;
  const names = visibleNames(false);
  if (!recording || !plotWidth || names.length === 0) return;
  const columns = columnsToLoad();
  // The server sends frames if they are fewer than the columns. Up to a few frames a pixel, a line
  // through them is smoother than their envelope.
  const frames = length(columns) / frameLength(recording);
  const most = Math.min(FRAMES_PER_PIXEL * columns.width, MOST_COLUMNS);
  const width = frames < most ? most : columns.width;
  const query = { recording: recording.number, ...columns, width, channel: names };
  const { channels, ...shared } = await get("signals", query);
  if (store.recording?.number !== recording.number) return;
  traces = new Map(traces);
  for (const channel of channels) traces.set(channel.name, { ...shared, ...channel });
  update({});
}

async function loadSpectrograms() {
  const { recording, plotWidth } = store;
  if (!recording || !plotWidth) return;
  for (const name of visibleNames(true)) {
    const spectrogram = await fetchSpectrogram(recording.number, name);
    if (store.recording?.number !== recording.number) return;
    spectrograms = new Map(spectrograms).set(name, spectrogram);
    update({});
  }
}

/** Ticks, gaps, and a tint for each label. @param {CanvasRenderingContext2D} context @param {Recording} recording */
function drawBackground(context, recording) {
  const height = store.plotHeight;
  context.fillStyle = "#f1f3f5";
  for (const time of ticks(recording).times) context.fillRect(Math.round(xOf(time)), 0, 1, height);
  context.fillStyle = RULE;
  for (const [start, end] of recording.gaps) {
    const { left, width } = pixelsOf({ start, end });
    // Many gaps of under a pixel would look like one long one.
    if (width > 1) context.fillRect(left, 0, width, height);
  }
  const lookOf = classLooks();
  for (const label of shownLabels()) {
    const { left, width } = pixelsOf(label);
    context.fillStyle = `${lookOf(label.label).colour}22`;
    context.fillRect(left, 0, width, height);
  }
}

/** @param {CanvasRenderingContext2D} context @param {number} width */
function drawScales(context, width) {
  context.fillStyle = MUTED;
  context.font = FONT.replace("11px", "10px");
  for (const { top, height, foot, head } of scales) {
    context.fillText(head, 4, top + 8, width - 5);
    context.fillText(foot, 4, top + height - 8, width - 5);
  }
}

/** @param {CanvasRenderingContext2D} context @param {number} width */
function draw(context, width) {
  if (!store.recording || !store.plotWidth) return;
  drawBackground(context, store.recording);
  scales = [];
  for (const { channel, top, height } of visibleLanes()) {
    const isSpectrogram = store.asSpectrogram.includes(channel.name);
    const spectrogram = spectrograms.get(channel.name);
    const trace = traces.get(channel.name);
    let scale = ["", ""];
    if (isSpectrogram && spectrogram) scale = drawSpectrogram(context, spectrogram, top, height);
    else if (!isSpectrogram && trace) scale = drawTrace(context, trace, channel, top, height);
    scales.push({ top, height, foot: scale[0], head: scale[1] });
    context.fillStyle = RULE;
    context.fillRect(0, top + height - 1, width, 1);
  }
}

export function startSignals() {
  watch(
    () => [store.recording?.number],
    () => {
      traces = new Map();
      spectrograms = new Map();
    },
  );
  keepLoaded(() => [store.view, store.plotWidth, ...visibleNames(false).sort()], loadTraces);
  keepLoaded(() => [store.view, store.plotWidth, ...visibleNames(true).sort()], loadSpectrograms);
  keepDrawn(
    "signals",
    () => [
      ...labelInputs(),
      ...laneInputs(),
      store.signalsScroll,
      store.fitHeight,
      traces,
      spectrograms,
    ],
    draw,
  );
  keepDrawn("scales", () => [scales], drawScales);
}
