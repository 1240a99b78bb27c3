// Trouble that must not be missed, and what the reader assumed.

/** @import {Edit} from "../types.d.ts" */
import { button, byId, copyable, element } from "../dom.js";
import { count } from "../format.js";
import { flush } from "../saving.js";
import { store, update, watch } from "../store.js";
import { toast } from "../toast.js";

/** @param {string} heading @param {string} text */
function message(heading, text) {
  return element("p", {}, element("strong", {}, heading), " ", text);
}

/** @param {Edit} edit */
function describe({ recording, start, end, label, action }) {
  const name = store.recordings[recording]?.name;
  return `${name}, ${start.toFixed(3)} to ${end.toFixed(3)}: ${action === "erase" ? "erased" : label}`;
}

function trouble() {
  const { connected, saveError, unsaved, status } = store;
  // The page says why, and doae has then stopped.
  if (status?.phase === "failed") return [];
  const restart = "If it was stopped, run doae label again and open the new address.";
  if (unsaved.length > 0 && (saveError || !connected)) {
    const cause = connected ? saveError : `doae is not answering. ${restart}`;
    const heading = `${count(unsaved.length, "edit is", "edits are")} not on disk yet.`;
    const list = copyable(unsaved.map(describe).join("\n"));
    return [
      message(heading, `${cause} While this page is open, it goes on trying.`),
      element("details", {}, element("summary", {}, "Which"), list),
      button("Try now", flush),
    ];
  }
  if (store.refusal) {
    return [
      message("That edit was not made.", store.refusal),
      button("Dismiss", () => update({ refusal: null })),
    ];
  }
  if (!connected)
    return [message("doae is not answering.", `All your edits are saved. ${restart}`)];
  if (status?.labels_error) {
    return [message("Nothing can be saved until the labels file is mended.", status.labels_error)];
  }
  if (status?.model.status === "failed") {
    return [
      message("There are no new predictions, but labels are still saved.", status.model.message),
    ];
  }
  return [];
}

function showBanner() {
  const parts = trouble();
  byId("banner").replaceChildren(...parts);
  byId("banner").hidden = parts.length === 0;
}

function showOpening() {
  const { recording, status } = store;
  byId("workspace").hidden = !recording;
  byId("opening").hidden = Boolean(recording);
  if (status?.phase !== "failed") return;
  byId("opening").replaceChildren(
    element("h2", {}, "The recordings could not be read"),
    element("pre", {}, status.error ?? ""),
    element("p", {}, "Mend that, and run doae label again."),
  );
}

/** Null until the folder is read. @type {string[] | null} */
let knownWarnings = null;

function showWarnings() {
  if (store.status?.phase !== "ready") return;
  const { warnings } = store.status;
  const fresh = warnings.find((warning) => knownWarnings?.includes(warning) === false);
  if (fresh) toast(fresh);
  knownWarnings = warnings;
  byId("warnings").hidden = warnings.length === 0;
  byId("warnings").replaceChildren(
    element("summary", {}, `${count(warnings.length, "note")} on the data`),
    ...warnings.map((warning) => element("p", {}, warning)),
  );
}

export function startBanner() {
  watch(
    () => [
      store.connected,
      store.saveError,
      store.refusal,
      store.unsaved,
      store.status?.labels_error,
      store.status?.model,
    ],
    showBanner,
  );
  watch(() => [Boolean(store.recording), store.status?.phase], showOpening);
  watch(() => [store.status?.warnings, store.status?.phase], showWarnings);
}
