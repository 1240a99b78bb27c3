// Asking for a class's name.

import { button, byId, element, typedById } from "../dom.js";

/**
 * @param {object} question
 * @param {string} question.title
 * @param {string} [question.value]
 * @param {(name: string) => {verb: string, effect: string}} question.describe What a name would do.
 * @param {() => unknown} [question.remove] Offered as a third button.
 * @returns {Promise<string | null>} Null if none was given.
 */
export function askForName({ title, value = "", describe, remove }) {
  const dialog = typedById("name-dialog", HTMLDialogElement);
  const input = typedById("name-input", HTMLInputElement);
  const confirm = element("button", { className: "primary", value: "confirmed" });
  const buttons = [button("Cancel", () => dialog.close()), confirm];
  if (remove) {
    const closeAndRemove = () => {
      dialog.close();
      remove();
    };
    buttons.unshift(button("Remove the class", closeAndRemove));
  }

  function showEffect() {
    const { verb, effect } = describe(input.value.trim());
    confirm.textContent = verb;
    byId("name-effect").textContent = effect;
  }

  byId("name-title").textContent = title;
  byId("name-buttons").replaceChildren(...buttons);
  input.value = value;
  input.oninput = showEffect;
  showEffect();
  dialog.returnValue = "";
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "confirmed" ? input.value.trim() : null);
  });
}
