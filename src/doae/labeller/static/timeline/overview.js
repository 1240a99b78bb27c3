// The strip that shows the whole recording, its labels, and the part that is in view.

/** @import {Label} from "../types.d.ts" */
import { get, keepLoaded } from "../api.js";
import { byId, drag } from "../dom.js";
import { between, includes, length, middle, widened } from "../spans.js";
import { store, update } from "../store.js";
import { show } from "../view.js";
import { classLooks, drawBand } from "./bands.js";
import { INK, keepDrawn, pixelsOf, timeAt } from "./canvas.js";

// The frame stays wide enough to see and to grab.
const LEAST_FRAME_PIXELS = 6;

/** @type {{recording: number, labels: Label[]}} */
let loaded = { recording: -1, labels: [] };

async function load() {
  const { recording, plotWidth } = store;
  if (!recording || !plotWidth) return;
  const { number, start, end } = recording;
  const { labels } = await get("rows", {
    recording: number,
    start,
    end,
    width: plotWidth,
    only: "labels",
  });
  loaded = { recording: number, labels };
  update({});
}

/** @param {CanvasRenderingContext2D} context @param {number} _width @param {number} height */
function draw(context, _width, height) {
  const { recording, view } = store;
  if (!recording) return;
  const frame = pixelsOf(view, recording);
  const width = Math.max(frame.width, LEAST_FRAME_PIXELS);
  context.fillStyle = "#fff";
  context.fillRect(frame.left, 0, width, height);
  const lookOf = classLooks();
  for (const label of loaded.recording === recording.number ? loaded.labels : []) {
    drawBand(
      context,
      { ...pixelsOf(label, recording), top: 5, height: height - 10 },
      lookOf(label.label),
    );
  }
  context.strokeStyle = INK;
  context.strokeRect(frame.left + 0.5, 0.5, width - 1, height - 1);
}

/** @param {PointerEvent} press */
function onPress(press) {
  const { recording, view } = store;
  if (!recording) return;
  const pressed = timeAt(press.offsetX, recording);
  const grip = includes(view, pressed) ? pressed - middle(view) : 0;
  /** @param {PointerEvent} event */
  const follow = (event) => {
    const centre = timeAt(event.offsetX, recording) - grip;
    show(widened(between(centre, centre), length(view) / 2));
  };
  follow(press);
  drag(press, follow);
}

export function startOverview() {
  keepLoaded(() => [store.recording?.number, store.plotWidth, store.status?.versions.labels], load);
  keepDrawn("overview", () => [store.view, store.plotWidth, loaded, store.status?.classes], draw);
  byId("overview").addEventListener("pointerdown", onPress);
}
