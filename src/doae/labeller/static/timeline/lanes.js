// Which signals show, in what order and where, and the column of their names.

/** @import {Channel} from "../types.d.ts" */
import { button, byId, element, shortenedName } from "../dom.js";
import { clamp } from "../spans.js";
import { keepOnReload, store, update, watch } from "../store.js";

// A lane's height in pixels: enough for a name and its buttons, and no more than helps.
const LOWEST = 44;
const HIGHEST = 220;

/** The open recording's signals that are not hidden, from the top down. @returns {Channel[]} */
export function shownChannels() {
  const hidden = new Set(store.hidden);
  const places = new Map(store.order.map((name, place) => [name, place]));
  /** @param {Channel} channel */
  const placeOf = (channel) => places.get(channel.name) ?? places.size;
  return (store.recording?.channels ?? [])
    .filter((channel) => !hidden.has(channel.name))
    .sort((a, b) => placeOf(a) - placeOf(b));
}

/** @param {number} lanes */
function laneHeight(lanes) {
  return clamp(Math.floor(store.plotHeight / lanes), LOWEST, HIGHEST);
}

export function overflows() {
  return shownChannels().length * LOWEST > store.plotHeight;
}

/** The lanes that are on screen. */
export function visibleLanes() {
  const channels = shownChannels();
  const height = laneHeight(channels.length);
  return channels
    .map((channel, index) => ({ channel, top: index * height - store.signalsScroll, height }))
    .filter(({ top }) => top + height > 0 && top < store.plotHeight);
}

/** What the lanes depend on. */
export function laneInputs() {
  return [
    store.recording?.channels,
    store.order,
    store.hidden,
    store.asSpectrogram,
    store.plotHeight,
  ];
}

/** @param {number} lanes */
export function scrollSignals(lanes) {
  byId("signal-names").scrollTop += lanes * laneHeight(shownChannels().length);
}

function usefulOrder() {
  return (store.recording?.channels ?? []).map((channel) => channel.name);
}

export function sortByUse() {
  update({ order: usefulOrder() });
}

export function isSortedByUse() {
  const shown = shownChannels();
  const hidden = new Set(store.hidden);
  return usefulOrder()
    .filter((name) => !hidden.has(name))
    .every((name, place) => shown[place].name === name);
}

/** @param {"hidden" | "asSpectrogram"} list @param {string} name */
export function toggleSignal(list, name) {
  const others = store[list].filter((other) => other !== name);
  update({ [list]: store[list].includes(name) ? others : [...others, name] });
}

/** @param {Channel} channel @param {number} height */
function laneName({ name, unit }, height) {
  const isSpectrogram = store.asSpectrogram.includes(name);
  const spectrogram = button("Spectrogram", () => toggleSignal("asSpectrogram", name), {
    ariaLabel: `Spectrogram of ${name}`,
    ariaPressed: String(isSpectrogram),
  });
  const hide = button("Hide", () => toggleSignal("hidden", name), { ariaLabel: `Hide ${name}` });
  const title = shortenedName(unit ? `${name} (${unit})` : name);
  const lane = element("div", { className: "lane" }, title, element("div", {}, spectrogram, hide));
  lane.style.height = `${height}px`;
  return lane;
}

function showNames() {
  const channels = shownChannels();
  const height = laneHeight(channels.length);
  byId("signal-names").replaceChildren(...channels.map((channel) => laneName(channel, height)));
}

/**
 * Follow the server's order until it first rests on labels. After that the signals keep their
 * places unless the user asks, since the eye learns where to look.
 */
function sortUntilPredicted() {
  let settled = false;
  watch(
    () => [store.recording?.channels],
    () => {
      if (settled || !store.recording) return;
      sortByUse();
      settled = store.status?.model.status === "fresh";
    },
  );
}

export function startLanes() {
  keepOnReload("hidden");
  keepOnReload("asSpectrogram");
  const signals = byId("signals");
  new ResizeObserver(() => {
    update({ plotWidth: signals.clientWidth, plotHeight: signals.clientHeight });
  }).observe(signals);
  const names = byId("signal-names");
  names.addEventListener("scroll", () => update({ signalsScroll: names.scrollTop }));
  sortUntilPredicted();
  watch(laneInputs, showNames);
}
