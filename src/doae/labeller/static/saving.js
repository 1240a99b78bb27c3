// Sending edits to the server in order, and keeping each one until it is on disk.

/** @import {Edit, Label} from "./types.d.ts" */
import { post, ServerError, sleep } from "./api.js";
import { ownChange } from "./loading.js";
import { without } from "./spans.js";
import { keepOnReload, store, update } from "./store.js";

const RETRY_MS = 1500;
// The edit itself is at fault, so sending it again would not help.
const REFUSED = 400;

/** @type {Promise<void> | null} */
let sending = null;

/**
 * Show an edit at once, and save it.
 * @param {Edit} edit
 */
export function save(edit) {
  update({ unsaved: [...store.unsaved, edit], refusal: null });
  if (!store.saveError) flush();
}

/** @returns {Promise<boolean>} Whether every edit is now on disk. */
export async function flush() {
  sending ??= sendAll().finally(() => {
    sending = null;
  });
  await sending;
  return store.unsaved.length === 0;
}

async function sendAll() {
  while (store.unsaved.length > 0) {
    const edit = store.unsaved[0];
    const { action, ...body } = edit;
    try {
      const { state } = await ownChange(post(action, body));
      update({ justSaved: [...store.justSaved, { ...edit, version: state.versions.labels }] });
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      if (!(error instanceof ServerError && error.status === REFUSED)) {
        update({ saveError: message });
        return;
      }
      update({ refusal: message });
    }
    update({ unsaved: store.unsaved.filter((other) => other !== edit) });
  }
  update({ saveError: null });
}

/**
 * Make a change that is not safe to send twice, such as an undo, once the edits before it are saved.
 * @param {string} action
 * @param {object} [body]
 */
export async function change(action, body) {
  if (!(await flush())) throw new ServerError("Earlier edits must be saved first.", REFUSED);
  return ownChange(post(action, body));
}

/** The labels in view, with the edits that they do not hold yet. @returns {Label[]} */
export function shownLabels() {
  let labels = store.rows?.labels ?? [];
  for (const edit of store.justSaved) labels = edited(labels, edit, false);
  for (const edit of store.unsaved) labels = edited(labels, edit, true);
  return labels;
}

/** @param {Label[]} labels @param {Edit} edit @param {boolean} unsaved */
function edited(labels, edit, unsaved) {
  if (edit.recording !== store.recording?.number) return labels;
  if (edit.action === "erase") return without(labels, edit);
  const { start, end, label = "", origin = "drawn" } = edit;
  if (edit.action === "accept") {
    const bout = { start, end, label, origin: "accepted", unsaved };
    return [...labels, ...labels.reduce(without, [bout])];
  }
  const kept = edit.replaces ? without(labels, edit.replaces) : labels;
  return [...without(kept, edit), { start, end, label, origin, unsaved }];
}

export async function startSaving() {
  keepOnReload("unsaved");
  addEventListener("beforeunload", (event) => {
    if (store.unsaved.length > 0) event.preventDefault();
  });
  for (;;) {
    await sleep(RETRY_MS);
    if (store.unsaved.length > 0) await flush();
  }
}
