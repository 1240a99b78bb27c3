// The selection and the cursor. They lie over the plots, so moving them redraws nothing.

import { byId } from "../dom.js";
import { clamp } from "../spans.js";
import { store, watch } from "../store.js";
import { pixelsOf, xOf } from "./canvas.js";

function placeSelection() {
  const box = byId("selection");
  box.hidden = !store.selection;
  if (!store.selection) return;
  const { left, width } = pixelsOf(store.selection);
  box.style.left = `${left}px`;
  box.style.width = `${width}px`;
}

function placeCursor() {
  const x = clamp(xOf(store.cursor), -10, store.plotWidth + 10);
  byId("cursor").style.transform = `translateX(${x}px)`;
}

export function startMarks() {
  watch(() => [store.view, store.plotWidth, store.selection], placeSelection);
  watch(() => [store.view, store.plotWidth, store.cursor], placeCursor);
}
