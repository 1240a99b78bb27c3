// The list of recordings. Only the rows on screen exist, so thousands cost no more than a few.

import { byId, element, shortenedName, typedById } from "../dom.js";
import { percent } from "../format.js";
import { clamp } from "../spans.js";
import { store, update, watch } from "../store.js";
import { openRecording } from "../view.js";

const ROW_PIXELS = 32;

const list = byId("recordings");
const filter = typedById("recordings-filter", HTMLInputElement);

function applyFilter() {
  const wanted = filter.value.trim().toLowerCase();
  const listed = store.recordings.flatMap(({ name, subject }, number) =>
    `${name} ${subject ?? ""}`.toLowerCase().includes(wanted) ? [number] : [],
  );
  const total = store.recordings.length.toLocaleString("en");
  byId("recordings-count").textContent = wanted ? `${listed.length} of ${total}` : total;
  byId("recordings-rows").style.height = `${listed.length * ROW_PIXELS}px`;
  update({ listed });
}

/** @param {number} number @param {number} place */
function row(number, place) {
  const { name, labelled } = store.recordings[number];
  const share = element("small", { title: "How much of it is labelled" }, percent(labelled));
  const bar = element("i");
  bar.style.setProperty("--labelled", `${100 * labelled}%`);
  const made = element(
    "button",
    { type: "button", onclick: () => openRecording(number) },
    shortenedName(name),
    share,
    bar,
  );
  made.ariaLabel = `${name}, ${percent(labelled)} labelled`;
  made.ariaCurrent = String(number === store.recording?.number);
  made.style.top = `${place * ROW_PIXELS}px`;
  made.style.height = `${ROW_PIXELS}px`;
  return made;
}

function showRows() {
  const first = Math.floor(list.scrollTop / ROW_PIXELS);
  const numbers = store.listed.slice(first, first + Math.ceil(innerHeight / ROW_PIXELS));
  byId("recordings-rows").replaceChildren(
    ...numbers.map((number, index) => row(number, first + index)),
  );
}

function scrollToOpen() {
  const place = store.listed.indexOf(store.recording?.number ?? -1);
  if (place < 0) return;
  const top = place * ROW_PIXELS;
  list.scrollTop = clamp(list.scrollTop, top + ROW_PIXELS - list.clientHeight, top);
}

export function startRecordings() {
  filter.addEventListener("input", applyFilter);
  list.addEventListener("scroll", showRows);
  addEventListener("resize", showRows);
  watch(() => [store.recordings], applyFilter);
  watch(() => [store.recording?.number], scrollToOpen);
  watch(() => [store.listed, store.recording?.number], showRows);
}
