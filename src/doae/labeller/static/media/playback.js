// Moving the cursor in time. A playing video sets the pace; without one, the clock does.

import { frameLength } from "../format.js";
import { between, clamp, includes, length } from "../spans.js";
import { store, update, watch } from "../store.js";
import { moveCursor, reveal, show } from "../view.js";
import { pace, timeByVideo } from "./video.js";

/** Browsers play video at up to 16 times its speed. */
export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
// After a stall, as when the tab was hidden, play goes on from where it was.
const LONGEST_STEP_SECONDS = 0.25;

export function togglePlay() {
  const { playing, cursor, recording } = store;
  if (!recording) return;
  const span = loopedSpan() ?? recording;
  if (!playing && !includes(span, cursor)) moveCursor(span.start);
  update({ playing: !playing });
}

/** @param {1 | -1} direction */
export function stepFrame(direction) {
  const { recording, cursor } = store;
  if (!recording) return;
  const frame = frameLength(recording);
  update({ playing: false });
  moveCursor(
    recording.start + (Math.round((cursor - recording.start) / frame) + direction) * frame,
  );
  reveal(between(store.cursor, store.cursor));
}

/** @param {1 | -1} direction */
export function changeSpeed(direction) {
  update({ speed: SPEEDS[clamp(SPEEDS.indexOf(store.speed) + direction, 0, SPEEDS.length - 1)] });
}

function loopedSpan() {
  return store.selection?.kind === "growing" ? null : store.selection;
}

/** @param {number} seconds Since the last step. */
function advance(seconds) {
  const { recording, cursor, speed, view } = store;
  if (!recording) return;
  const time = timeByVideo() ?? cursor + seconds * speed * pace();
  const loop = loopedSpan();
  if (loop && cursor <= loop.end && time >= loop.end) {
    moveCursor(loop.start);
  } else {
    moveCursor(time);
    if (time >= recording.end) update({ playing: false });
  }
  // Turn the page as the cursor leaves it, but not if the user has panned away.
  if (includes(view, cursor) && !includes(view, store.cursor)) {
    show({ start: store.cursor, end: store.cursor + length(view) });
  }
}

export function startPlayback() {
  let request = 0;
  let last = 0;

  function tick() {
    const now = performance.now();
    if (store.playing) advance(Math.min((now - last) / 1000, LONGEST_STEP_SECONDS));
    last = now;
    request = requestAnimationFrame(tick);
  }

  watch(
    () => [store.playing],
    () => {
      cancelAnimationFrame(request);
      last = performance.now();
      if (store.playing) request = requestAnimationFrame(tick);
    },
  );
}
