// Times and numbers as text.

/** @import {Recording, Span} from "./types.d.ts" */

export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86400;

/** @param {Recording} recording */
export function frameLength(recording) {
  return 1 / (recording.rate ?? 1);
}

/**
 * A moment: by the clock if the recording has one, else as a video player counts.
 * @param {number} time
 * @param {Recording} recording
 * @param {number} step The smallest difference that must show.
 */
export function formatTime(time, recording, step = frameLength(recording)) {
  if (recording.rate === null) return Math.round(time).toLocaleString("en");
  const decimals = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
  const rounded = Number((time + (recording.clock ?? 0)).toFixed(decimals));
  const size = Math.abs(rounded);
  const fraction = (size % 1).toFixed(decimals).slice(1);
  if (recording.clock !== null) {
    const clock = new Date(Math.floor(rounded) * 1000).toISOString().slice(11, 19);
    return step >= MINUTE ? clock.slice(0, 5) : clock + fraction;
  }
  const sign = rounded < 0 ? "−" : "";
  if (recording.end < 2 * MINUTE) return `${sign}${size.toFixed(decimals)} s`;
  const seconds = twoDigits(size % MINUTE) + fraction;
  if (recording.end < HOUR) return `${sign}${Math.floor(size / MINUTE)}:${seconds}`;
  return `${sign}${Math.floor(size / HOUR)}:${twoDigits((size % HOUR) / MINUTE)}:${seconds}`;
}

/** @param {number} value */
function twoDigits(value) {
  return String(Math.floor(value)).padStart(2, "0");
}

/** Empty if the recording has no dates. @param {number} time @param {Recording} recording */
export function formatDate(time, recording) {
  if (recording.clock === null || !recording.dated) return "";
  return new Date((time + recording.clock) * 1000).toISOString().slice(0, 10);
}

/** @param {number} duration @param {Recording} recording */
export function formatDuration(duration, recording) {
  if (recording.rate === null) return count(Math.round(duration), "frame");
  if (duration < 1) return `${formatNumber(duration * 1000)} ms`;
  if (duration < 2 * MINUTE) return `${formatNumber(duration)} s`;
  const seconds = Math.round(duration);
  if (seconds < HOUR) return `${Math.floor(seconds / MINUTE)} min ${seconds % MINUTE} s`;
  const minutes = Math.round(duration / MINUTE);
  if (duration < 2 * DAY) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${formatNumber(duration / DAY)} days`;
}

/** @param {Span} span @param {Recording} recording */
export function formatSpan({ start, end }, recording) {
  const duration = formatDuration(end - start, recording);
  return `${formatTime(start, recording)} to ${formatTime(end, recording)} (${duration})`;
}

/** @param {number} value */
export function formatNumber(value, digits = 3) {
  return String(Number(value.toPrecision(digits)));
}

/** Only none is 0%, and only all is 100%. @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  if (share >= 0.995 && share < 0.9999) return ">99%";
  return `${Math.round(share * 100)}%`;
}

/** @param {number} number @param {string} noun */
export function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

/** @param {number} state */
export function stateName(state) {
  return `State ${state}`;
}
