// The top of the page: the main buttons, the work under way, and whether all is saved.

import { commandButton, GO, LABEL, quietButton } from "../commands.js";
import { button, byId, setProgress, typedById } from "../dom.js";
import { store, watch } from "../store.js";
import { openFinish } from "./finish.js";
import { HELP } from "./help.js";

function showTitle() {
  const title = store.status?.title ?? "";
  byId("title").textContent = title;
  document.title = `${store.saveError ? "NOT SAVED · " : ""}${title} · doae label`;
}

function showTask() {
  const { task, model } = store.status ?? {};
  const progress = typedById("task-progress", HTMLProgressElement);
  const refitting = model?.status === "stale" ? "Updating the predictions" : "";
  byId("task").hidden = !store.connected;
  byId("task-name").textContent = task?.name ?? refitting;
  progress.hidden = !task;
  setProgress(progress, task?.fraction ?? null);
}

function showSaved() {
  const saved = byId("saved");
  let [className, text] = ["saved", "Saved"];
  if (store.saveError) [className, text] = ["failed", "Not saved"];
  else if (!store.connected) [className, text] = ["failed", "No connection"];
  else if (store.unsaved.length > 0) [className, text] = ["saving", "Saving…"];
  saved.className = className;
  saved.textContent = text;
  saved.title = `Labels are kept in ${store.status?.labels_path}`;
  saved.hidden = !store.recording;
}

export function startHeader() {
  const suggested = commandButton("Next", GO.suggested);
  const random = commandButton("Random", GO.random);
  const doubtful = commandButton("Looks wrong", GO.doubtful);
  const undo = quietButton("Undo", LABEL.undo);
  const redo = quietButton("Redo", LABEL.redo);
  const finish = button("Finish…", openFinish, { className: "primary" });
  byId("next-buttons").append(suggested, random, doubtful);
  byId("history-buttons").append(undo, redo);
  byId("last-buttons").append(commandButton("Keys", HELP), finish);

  watch(
    () => [store.status, store.recording, store.unsaved],
    () => {
      for (const needsData of [suggested, random, doubtful, finish])
        needsData.disabled = !store.recording;
      undo.disabled = !store.status?.can_undo && store.unsaved.length === 0;
      redo.disabled = !store.status?.can_redo;
    },
  );
  watch(() => [store.status?.title, store.saveError], showTitle);
  watch(() => [store.status?.task, store.status?.model, store.connected], showTask);
  watch(() => [store.saveError, store.connected, store.unsaved, store.recording], showSaved);
}
