// A passing message at the foot of the page.

import { byId } from "./dom.js";

// Long enough to read the message slowly.
const LEAST_MS = 2000;
const MS_PER_LETTER = 50;

let timer = 0;

/** @param {string} message */
export function toast(message) {
  const box = byId("toast");
  box.textContent = message;
  box.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(
    () => box.toggleAttribute("hidden", true),
    LEAST_MS + MS_PER_LETTER * message.length,
  );
}
