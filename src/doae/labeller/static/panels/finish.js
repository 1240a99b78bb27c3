// The dialog that fits the full model and says what was written.

/** @import {Status} from "../types.d.ts" */
import { button, copyable, element, setProgress, typedById } from "../dom.js";
import { count } from "../format.js";
import { change } from "../saving.js";
import { store, watch } from "../store.js";
import { toast } from "../toast.js";

const dialog = typedById("finish-dialog", HTMLDialogElement);
const progress = element("progress");
const stage = element("p", { className: "muted" });
/** Why the server would not start. */
let refusal = "";

export function openFinish() {
  refusal = "";
  showFinish();
  dialog.showModal();
}

async function fit() {
  try {
    await change("finish");
    refusal = "";
  } catch (error) {
    refusal = /** @type {Error} */ (error).message;
  }
  showFinish();
}

/** @param {Status} status @returns {(HTMLElement | string)[]} */
function contents({ finish, classes }) {
  const close = button("Go on labelling", () => dialog.close());
  /** @param {HTMLElement[]} all */
  const buttons = (...all) => element("div", { className: "buttons" }, ...all);
  if (finish.status === "running") {
    return [element("h2", {}, "Fitting the full model"), stage, progress, buttons(close)];
  }
  const problem = refusal || (finish.status === "failed" ? finish.message : "");
  if (finish.status === "done" && !problem) {
    return [
      element("h2", {}, "Finished"),
      element("p", {}, finish.message),
      copyable(finish.files.join("\n")),
      buttons(close, button("Fit again", fit)),
    ];
  }
  const labels = count(
    classes.reduce((sum, labelClass) => sum + labelClass.count, 0),
    "label",
  );
  const plan =
    `This fits the full model on your ${labels}, and writes the model, its report and its ` +
    "predictions for every recording. You can label more and finish again.";
  return [
    element("h2", {}, "Finish"),
    element("p", {}, plan),
    element("p", { className: "problem", role: "alert", hidden: !problem }, problem),
    buttons(close, button("Fit and write", fit, { className: "primary", autofocus: true })),
  ];
}

function showFinish() {
  if (store.status) dialog.replaceChildren(...contents(store.status));
}

function showStage() {
  const task = store.status?.task;
  stage.textContent = task?.name ?? "";
  setProgress(progress, task?.fraction ?? null);
}

export function startFinish() {
  let wasRunning = false;
  watch(() => [store.status?.task], showStage);
  watch(
    () => [store.status?.finish],
    () => {
      const isRunning = store.status?.finish.status === "running";
      if (wasRunning && !isRunning && !dialog.open) {
        const isDone = store.status?.finish.status === "done";
        toast(
          isDone
            ? "The full model is written. Finish says where."
            : "The full fit failed. Finish says why.",
        );
      }
      showFinish();
      wasRunning = isRunning;
    },
  );
}
