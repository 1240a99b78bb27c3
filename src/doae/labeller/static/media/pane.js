// The pane above the timeline that holds the video and the figure.

import { byId, drag } from "../dom.js";
import { clamp } from "../spans.js";
import { store, watch } from "../store.js";

// In pixels. The rest of the window is left for the rows and a signal or two.
const LOWEST = 100;
const LEFT_OVER = 360;

function showParts() {
  const { recording, showMedia } = store;
  byId("video-pane").hidden = !recording?.video;
  byId("figure").hidden = !recording?.pose;
  byId("media").hidden = !showMedia || !(recording?.video || recording?.pose);
}

/** @param {PointerEvent} press */
function resize(press) {
  const pane = byId("media");
  const before = pane.offsetHeight;
  drag(press, (event) => {
    const height = clamp(before + event.clientY - press.clientY, LOWEST, innerHeight - LEFT_OVER);
    pane.style.height = `${height}px`;
  });
}

export function startMediaPane() {
  watch(() => [store.recording, store.showMedia], showParts);
  byId("media-handle").addEventListener("pointerdown", resize);
}
