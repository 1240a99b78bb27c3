// One signal as a spectrogram.

/** @import {Spectrogram} from "../types.d.ts" */
import { get } from "../api.js";
import { contextOf, element } from "../dom.js";
import { formatNumber } from "../format.js";
import { columnsToLoad } from "../loading.js";
import { store } from "../store.js";
import { xOf } from "./canvas.js";

/** From weak to strong. Lightness rises all the way, so the scale needs no colour vision. */
const RAMP = ["#060b24", "#173a7a", "#2a80a8", "#d9b44a", "#fffbe0"];
const LEVELS = 256;

/** A pixel for each level. Level 0 means no data, and is clear. */
function levelPixels() {
  const context = contextOf(element("canvas", { width: LEVELS, height: 1 }));
  const gradient = context.createLinearGradient(0, 0, LEVELS, 0);
  for (const [index, colour] of RAMP.entries())
    gradient.addColorStop(index / (RAMP.length - 1), colour);
  context.fillStyle = gradient;
  context.fillRect(1, 0, LEVELS, 1);
  return new Uint32Array(context.getImageData(0, 0, LEVELS, 1).data.buffer);
}

const PIXELS = levelPixels();

/** @param {number} recording @param {string} channel @returns {Promise<Spectrogram>} */
export async function fetchSpectrogram(recording, channel) {
  const answer = await get("spectrogram", { recording, channel, ...columnsToLoad() });
  const { start, end, top, columns, rows } = answer;
  const levels = atob(answer.levels);
  const data = new ImageData(columns, rows);
  const pixels = new Uint32Array(data.data.buffer);
  for (let index = 0; index < pixels.length; index++)
    pixels[index] = PIXELS[levels.charCodeAt(index)];
  const image = element("canvas", { width: columns, height: rows });
  contextOf(image).putImageData(data, 0, 0);
  return { start, end, top, image };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Spectrogram} spectrogram
 * @param {number} top
 * @param {number} height
 * @returns {string[]} The frequencies at the lane's foot and head.
 */
export function drawSpectrogram(context, spectrogram, top, height) {
  const left = xOf(spectrogram.start);
  context.drawImage(spectrogram.image, left, top, xOf(spectrogram.end) - left, height - 1);
  const unit = store.recording?.rate ? "Hz" : "/frame";
  return ["0", `${formatNumber(spectrogram.top)} ${unit}`];
}
