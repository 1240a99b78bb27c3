// The video beside a recording, kept in step with the cursor.

import { post } from "../api.js";
import { byId, copyable, element, typedById } from "../dom.js";
import { formatNumber } from "../format.js";
import { length } from "../spans.js";
import { store, update, watch } from "../store.js";

// Seeking to a frame's very start can show the one before, through rounding.
const NUDGE_SECONDS = 0.001;
// For a recording that has neither a rate nor a video to take one from.
const USUAL_FRAME_RATE = 30;

const video = typedById("video", HTMLVideoElement);
const offsetInput = typedById("video-offset", HTMLInputElement);
const rateInput = typedById("video-rate", HTMLInputElement);
/** The cursor at which the video was last put, or which it gave. NaN if it must be put afresh. */
let cursorInStep = Number.NaN;

/**
 * How far the recording's time runs in a second. If it counts frames, as most pose files do, it is
 * taken to have one for each frame of the video, unless the user has given the rate.
 */
export function pace() {
  const { recording } = store;
  if (recording?.rate !== null) return 1;
  if (recording.video?.rate) return recording.video.rate;
  return isUsable() && Number.isFinite(video.duration)
    ? length(recording) / video.duration
    : USUAL_FRAME_RATE;
}

/** The time in the video at which the recording's own time would be 0. */
function origin() {
  const { recording } = store;
  if (!recording?.video) return 0;
  const nudge = recording.rate === null ? 0.5 / pace() : NUDGE_SECONDS;
  return recording.video.offset - recording.start / pace() + nudge;
}

function isUsable() {
  return video.readyState >= video.HAVE_METADATA && video.videoWidth > 0 && !video.error;
}

/** The cursor's time according to the video, or null if that is not playing. */
export function timeByVideo() {
  if (!isUsable() || video.paused) return null;
  // The cursor has jumped, and waits for the video to get there.
  if (video.seeking || store.cursor !== cursorInStep) return store.cursor;
  cursorInStep = (video.currentTime - origin()) * pace();
  return cursorInStep;
}

function follow() {
  if (!isUsable()) return;
  const { cursor, playing, speed } = store;
  const time = origin() + cursor / pace();
  const isCovered = time >= 0 && time < video.duration;
  byId("video-outside").hidden = isCovered;
  video.playbackRate = speed;
  // It has run on since the cursor last followed it.
  if (!playing && !video.paused) cursorInStep = Number.NaN;
  // One seek at a time: a new one would cancel it, and a drag would show no frame at all.
  if (isCovered && !video.seeking && cursor !== cursorInStep) {
    video.currentTime = time;
    cursorInStep = cursor;
  }
  if (!playing || !isCovered) video.pause();
  // Play is refused only when a pause or another video overtakes it.
  else if (video.paused && !video.ended) video.play().catch(() => {});
}

function load() {
  const source = store.recording?.video;
  showProblem(false);
  if (source) video.src = source.url;
  else video.removeAttribute("src");
  video.load();
}

function realign() {
  const { recording } = store;
  offsetInput.value = String(recording?.video?.offset ?? 0);
  rateInput.value = formatNumber(pace(), 5);
  byId("video-rate-label").hidden = recording?.rate !== null;
  cursorInStep = Number.NaN;
  follow();
}

/** @param {boolean} failed */
function showProblem(failed) {
  const source = store.recording?.video;
  const problem = byId("video-problem");
  problem.hidden = !failed;
  video.hidden = failed;
  byId("video-timing").hidden = failed;
  byId("video-outside").hidden = true;
  if (!failed || !source) return;
  const advice = `This browser cannot play ${source.name}. Convert it with this command, then reload the page:`;
  problem.replaceChildren(element("p", {}, advice), copyable(source.convert));
}

/** @param {{offset: number} | {rate: number}} timing */
async function setTiming(timing) {
  const { recording } = store;
  if (!recording?.video) return;
  const changed = { ...recording.video, ...timing };
  update({ recording: { ...recording, video: changed } });
  await post("video-offset", { recording: recording.number, offset: changed.offset, ...timing });
}

export function startVideo() {
  watch(() => [store.recording?.video?.url, store.connected], load);
  watch(() => [store.recording?.video], realign);
  watch(() => [store.cursor, store.playing, store.speed], follow);
  video.addEventListener("seeked", follow);
  video.addEventListener("error", () => showProblem(store.connected));
  video.addEventListener("loadedmetadata", () => {
    // A file whose sound can be played, but not its picture, gives no error.
    showProblem(video.videoWidth === 0);
    realign();
  });
  offsetInput.addEventListener("change", () =>
    setTiming({ offset: offsetInput.valueAsNumber || 0 }),
  );
  rateInput.addEventListener("change", () => {
    if (rateInput.valueAsNumber > 0) setTiming({ rate: rateInput.valueAsNumber });
    else realign();
  });
}
