// Polling the server's status, and loading again whatever it says has changed.

/** @import {Status} from "./types.d.ts" */
import { get, keepLoaded, sleep } from "./api.js";
import { length } from "./spans.js";
import { store, update } from "./store.js";
import { toast } from "./toast.js";
import { fetchRecording, restorePlace } from "./view.js";

const POLL_MS = 400;
// While the user waits for the recordings or for new predictions.
const EAGER_POLL_MS = 120;
// Over a dropped tunnel, a request neither fails nor is answered.
const POLL_TIMEOUT_MS = 15_000;
const PENDING_RETRY_MS = 200;
// Loaded beyond each side of the view, as a share of it, so that a pan uncovers no blank.
const MARGIN = 0.2;
// About a wide screen's pixels. It bounds the size of each answer.
export const MOST_COLUMNS = 4000;

let changesUnderWay = 0;
let changesMade = 0;

/**
 * Await a request that changes the labels, and take the status that comes with its answer.
 * @template {{state: Status}} Answer
 * @param {Promise<Answer>} request
 */
export async function ownChange(request) {
  changesUnderWay++;
  try {
    const answer = await request;
    takeStatus(answer.state);
    return answer;
  } finally {
    changesUnderWay--;
    changesMade++;
  }
}

/** @param {unknown} a @param {unknown} b */
function isSame(a, b) {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Parts that are as before keep their identity, so nothing is redrawn. @param {Status} status */
function takeStatus(status) {
  const before = new Map(Object.entries(store.status ?? {}));
  const parts = Object.entries(status).map(([name, part]) => [
    name,
    isSame(part, before.get(name)) ? before.get(name) : part,
  ]);
  update({ status: Object.fromEntries(parts), connected: true });
}

async function poll() {
  const changesBefore = changesMade;
  /** @type {Status} */
  const status = await get("state", {}, AbortSignal.timeout(POLL_TIMEOUT_MS));
  // It may be older than the status that came with one of our own changes.
  if (changesUnderWay > 0 || changesMade !== changesBefore) return;
  if (store.status?.phase === "ready" && status.versions.labels !== store.status.versions.labels) {
    toast(
      "The labels were changed in another tab or on disk. This page shows them as they are now.",
    );
    if (store.selection?.kind === "label") update({ selection: null });
  }
  takeStatus(status);
}

async function keepPolling() {
  for (;;) {
    await poll().catch(() => update({ connected: false }));
    const { status, connected } = store;
    const waiting = status?.phase === "reading" || status?.model.status === "stale";
    await sleep(waiting && connected ? EAGER_POLL_MS : POLL_MS);
  }
}

/** The view and its margins, as columns that keep their times in a pan, so nothing shimmers. */
export function columnsToLoad() {
  const { view, plotWidth } = store;
  const shown = Math.min(plotWidth, Math.floor(MOST_COLUMNS / (1 + 2 * MARGIN)) - 2);
  const margin = Math.ceil(MARGIN * shown);
  const column = length(view) / shown;
  const start = (Math.floor(view.start / column) - margin) * column;
  const width = shown + 2 * margin;
  return { start, end: start + width * column, width };
}

async function loadRecordings() {
  update({ recordings: (await get("recordings")).recordings });
  if (!store.recording) await restorePlace();
}

/** The order of the open recording's signals improves with the model. */
async function loadSignalOrder() {
  if (!store.recording) return;
  const { number, channels } = await fetchRecording(store.recording.number);
  if (store.recording.number !== number || isSame(channels, store.recording.channels)) return;
  update({ recording: { ...store.recording, channels } });
}

let rowRetries = 0;

async function loadRows() {
  const { recording, status, plotWidth } = store;
  if (!recording || !status || !plotWidth) return;
  const columns = columnsToLoad();
  const version = status.versions.labels;
  const rows = await get("rows", { recording: recording.number, ...columns });
  if (store.recording?.number !== recording.number) return;
  update({
    rows: { ...columns, ...rows, version },
    justSaved: store.justSaved.filter((edit) => edit.version > version),
  });
  if (rows.pending) {
    sleep(PENDING_RETRY_MS).then(() => {
      rowRetries++;
      update({});
    });
  }
}

export function startLoading() {
  const versions = () => store.status?.versions;
  keepPolling();
  keepLoaded(() => [versions()?.labels], loadRecordings);
  keepLoaded(() => [versions()?.predictions, versions()?.states], loadSignalOrder);
  keepLoaded(() => [store.view, store.plotWidth, versions(), rowRetries], loadRows);
  keepLoaded(
    () => [versions()?.states],
    async () => update({ states: (await get("states")).states }),
  );
  keepLoaded(
    () => [versions()?.score],
    async () => update({ score: await get("score") }),
  );
}
