// All that the page knows, and a way to react when some of it changes.

/** @import * as T from "./types.d.ts" */

export const store = {
  /** @type {T.Status | null} */
  status: null,
  connected: true,
  /** @type {T.ListedRecording[]} */
  recordings: [],
  /** The numbers of the recordings that pass the filter. @type {number[]} */
  listed: [],
  /** @type {T.Recording | null} */
  recording: null,
  /** @type {T.State[]} */
  states: [],
  /** @type {T.Score | null} */
  score: null,

  /** @type {T.Span} */
  view: { start: 0, end: 1 },
  /** The size of the signals' plot, in CSS pixels. */
  plotWidth: 0,
  plotHeight: 0,
  /** @type {T.Rows | null} */
  rows: null,
  /** @type {T.Selection | null} */
  selection: null,
  /** @type {T.Visit | null} */
  visit: null,
  /** Whether the server is choosing the next stretch to visit. */
  seeking: false,

  cursor: 0,
  playing: false,
  speed: 1,
  showMedia: true,

  /** These three name signals, and hold for every recording. @type {string[]} */
  order: [],
  /** @type {string[]} */
  hidden: [],
  /** @type {string[]} */
  asSpectrogram: [],
  /** Whether each signal is scaled to the view, and not to the whole recording. */
  fitHeight: false,
  signalsScroll: 0,

  /** Edits that are not on disk yet, oldest first. @type {T.Edit[]} */
  unsaved: [],
  /** Edits that are on disk, but may be newer than `rows`. @type {(T.Edit & {version: number})[]} */
  justSaved: [],
  /** @type {string | null} */
  saveError: null,
  /** Why the server would not make the last edit, which was then dropped. @type {string | null} */
  refusal: null,
};

/** @type {{inputs: () => unknown[], react: () => void, seen?: unknown[]}[]} */
const watchers = [];
let scheduled = false;

/**
 * Values are replaced, never changed in place, so that watchers can compare them by identity.
 * @param {Partial<typeof store>} changes
 */
export function update(changes) {
  Object.assign(store, changes);
  if (scheduled) return;
  scheduled = true;
  requestAnimationFrame(runWatchers);
}

function runWatchers() {
  scheduled = false;
  for (const watcher of watchers) {
    const inputs = watcher.inputs();
    const { seen } = watcher;
    if (seen?.length === inputs.length && inputs.every((x, i) => Object.is(x, seen[i]))) continue;
    watcher.seen = inputs;
    watcher.react();
  }
}

/**
 * Call `react` at the start, and before the next paint whenever one of the inputs has changed.
 * @param {() => unknown[]} inputs
 * @param {() => void} react
 */
export function watch(inputs, react) {
  watchers.push({ inputs, react });
  update({});
}

/**
 * Keep one of the store's values through a reload of this tab.
 * @param {keyof typeof store} name
 */
export function keepOnReload(name) {
  // The path holds the token, so another run of doae on this port starts afresh.
  const key = location.pathname + name;
  const kept = sessionStorage.getItem(key);
  if (kept) update({ [name]: JSON.parse(kept) });
  addEventListener("pagehide", () => sessionStorage.setItem(key, JSON.stringify(store[name])));
}
