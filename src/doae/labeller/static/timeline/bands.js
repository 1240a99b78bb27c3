// A class as a band of colour. Classes that share a colour differ in their stripes, as in the reports.

import { contextOf, element } from "../dom.js";
import { store } from "../store.js";
import { INK } from "./canvas.js";

/** @typedef {{colour: string, stripes: number}} Look */
/** @typedef {{left: number, top: number, width: number, height: number}} Box */

/** For "(none)" and "(skip)", and a class that the server has not named yet. */
const GREY = { colour: "#c4c9cf", stripes: 0 };
/** Each stripe's top, as a share of the band's height. They leave the middle clear for the name. */
const STRIPES = [
  { tops: [], colour: INK },
  { tops: [0.8], colour: INK },
  { tops: [0.08, 0.8], colour: "#fff" },
  { tops: [0, 0.86], colour: INK },
  { tops: [0.8], colour: "#fff" },
  { tops: [0], colour: INK },
];
const STRIPE_HEIGHT = 0.14;
const NAME_PADDING = 4;
// Narrower than this, not even a name's first letters fit.
const NAMED_WIDTH = 24;

/** @param {string[]} colours @returns {Look[]} */
function looksOf(colours) {
  return colours.map((colour, index) => {
    const stripes = colours.slice(0, index).filter((other) => other === colour).length;
    return { colour, stripes };
  });
}

/** @param {Look} look @returns {Look} */
export function pale(look) {
  return { ...look, colour: `${look.colour}55` };
}

/** @returns {(name: string) => Look} */
export function classLooks() {
  const classes = store.status?.classes ?? [];
  const looks = looksOf(classes.map(({ colour }) => colour));
  const byName = new Map(classes.map(({ name }, index) => [name, looks[index]]));
  return (name) => byName.get(name) ?? GREY;
}

/** States are pale, so that they are not taken for classes. @returns {(state: number) => Look} */
export function stateLooks() {
  const looks = looksOf(store.states.map(({ colour }) => colour)).map(pale);
  return (state) => looks[state] ?? GREY;
}

/** @param {CanvasRenderingContext2D} context @param {Box} box @param {Look} look */
export function drawBand(context, { left, top, width, height }, look) {
  context.fillStyle = look.colour;
  context.fillRect(left, top, width, height);
  const { tops, colour } = STRIPES[look.stripes % STRIPES.length];
  context.fillStyle = colour;
  for (const share of tops)
    context.fillRect(left, top + share * height, width, STRIPE_HEIGHT * height);
}

/**
 * Write in a band, where there is room.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {Look} look
 * @param {string} name
 */
export function drawName(context, { left, top, width, height }, look, name) {
  if (width < NAMED_WIDTH) return;
  context.save();
  context.beginPath();
  context.rect(left, top, width - NAME_PADDING / 2, height);
  context.clip();
  context.fillStyle = isDark(look.colour) ? "#fff" : "#000";
  context.fillText(name, Math.max(left, 0) + NAME_PADDING, top + height / 2);
  context.restore();
}

/** @param {string} colour As #rrggbb, or #rrggbbaa if it is pale. */
function isDark(colour) {
  if (colour.length > "#rrggbb".length) return false;
  const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  // Luma, with the weights of Rec. 601.
  return 0.299 * red + 0.587 * green + 0.114 * blue < 100;
}

/** A small band, for a list. @param {Look} look */
export function swatch(look) {
  const size = 28;
  const canvas = element("canvas", { className: "swatch", width: size, height: size });
  const context = contextOf(canvas);
  drawBand(context, { left: 0, top: 0, width: size, height: size }, look);
  return canvas;
}
