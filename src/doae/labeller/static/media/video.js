// The video beside a recording, kept in step with the cursor.

import { post } from "../api.js";
import { byId, copyable, element, typedById } from "../dom.js";
import { clamp } from "../spans.js";
import { store, update, watch } from "../store.js";

// Seeking to a frame's very start can show the one before, through rounding.
const NUDGE_SECONDS = 0.001;

const video = typedById("video", HTMLVideoElement);
const offsetInput = typedById("video-offset", HTMLInputElement);
/** The cursor and offset that the video was last put at, or that it gave. */
let inStep = { cursor: Number.NaN, offset: Number.NaN };

/** What to add to a time in the recording to get the time in the video. */
function shift() {
  const { recording } = store;
  return recording?.video ? recording.video.offset - recording.start : 0;
}

function isUsable() {
  return video.readyState >= video.HAVE_METADATA && video.videoWidth > 0 && !video.error;
}

/** The cursor's time according to the video, or null if that is not playing. */
export function timeByVideo() {
  if (!isUsable() || video.paused) return null;
  // The cursor has jumped, and waits for the video to get there.
  if (video.seeking || store.cursor !== inStep.cursor) return store.cursor;
  inStep = { cursor: video.currentTime - shift(), offset: shift() };
  return inStep.cursor;
}

function follow() {
  if (!isUsable()) return;
  const { cursor, playing, speed } = store;
  const time = cursor + shift();
  const isCovered = time >= 0 && time < video.duration;
  video.classList.toggle("outside", !isCovered);
  video.playbackRate = speed;
  // One seek at a time: a new one would cancel it, and a drag would show no frame at all.
  if (!video.seeking && (cursor !== inStep.cursor || shift() !== inStep.offset)) {
    video.currentTime = clamp(time + NUDGE_SECONDS, 0, video.duration);
    inStep = { cursor, offset: shift() };
  }
  if (!playing || !isCovered) video.pause();
  // Play is refused only when a pause or another video overtakes it.
  else if (video.paused && !video.ended) video.play().catch(() => {});
}

function load() {
  const source = store.recording?.video;
  inStep = { cursor: Number.NaN, offset: Number.NaN };
  showProblem(false);
  if (source) video.src = source.url;
  else video.removeAttribute("src");
  video.load();
  offsetInput.value = String(source?.offset ?? 0);
}

/** @param {boolean} failed */
function showProblem(failed) {
  const source = store.recording?.video;
  const problem = byId("video-problem");
  problem.hidden = !failed;
  video.hidden = failed;
  byId("video-offset-label").hidden = failed;
  if (!failed || !source) return;
  const advice = `This browser cannot play ${source.name}. Convert it with this command, then reload the page:`;
  problem.replaceChildren(element("p", {}, advice), copyable(source.convert));
}

async function setOffset() {
  const { recording } = store;
  const offset = offsetInput.valueAsNumber;
  if (!recording?.video || !Number.isFinite(offset)) return;
  update({ recording: { ...recording, video: { ...recording.video, offset } } });
  await post("video-offset", { recording: recording.number, offset });
}

export function startVideo() {
  watch(() => [store.recording?.video?.url, store.connected], load);
  watch(() => [store.cursor, store.playing, store.speed, shift()], follow);
  video.addEventListener("seeked", follow);
  video.addEventListener("error", () => showProblem(store.connected));
  video.addEventListener("loadedmetadata", () => {
    // A file whose sound can be played, but not its picture, gives no error.
    showProblem(video.videoWidth === 0);
    follow();
  });
  offsetInput.addEventListener("change", setOffset);
  offsetInput.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.stopPropagation();
    offsetInput.blur();
  });
}
