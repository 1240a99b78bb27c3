// The list of keys and gestures.

/** @import {Command} from "../types.d.ts" */
import { GO, keyCap, LABEL, PLAY, VIEW } from "../commands.js";
import { button, element, typedById } from "../dom.js";

/** @type {Command} */
export const HELP = { name: "All keys and gestures", keys: ["?"], run: openHelp };

const CLASS_KEYS = [
  { name: "Label with class 1 to 10", keys: ["1 … 0"] },
  { name: "Label with class 11 to 20", keys: ["Shift+1 … 0"] },
];
const GESTURES = [
  ["Select a stretch", "Drag"],
  ["Select a label or bout", "Click it"],
  ["Move an edge", "Drag it"],
  ["Drag without snapping", "Hold Alt"],
  ["Move the cursor", "Click, or drag the axis"],
  ["Zoom", "Scroll, or pinch"],
  ["Pan", "Swipe, or Shift+drag"],
  ["See more signals", "Scroll their names"],
];

/** @param {string} heading @param {(Node | string)[][]} rows Each is a name, then how to do it. */
function section(heading, rows) {
  const lines = rows.map(([name, ...how]) => element("p", {}, name, element("span", {}, ...how)));
  return element("section", {}, element("h3", {}, heading), ...lines);
}

/** @param {string} heading @param {Pick<Command, "name" | "keys">[]} commands */
function keySection(heading, commands) {
  return section(
    heading,
    commands.map(({ name, keys }) => [name, ...keys.map(keyCap)]),
  );
}

function openHelp() {
  const dialog = typedById("help-dialog", HTMLDialogElement);
  const columns = element(
    "div",
    { className: "columns" },
    keySection("Label", [...CLASS_KEYS, ...Object.values(LABEL)]),
    keySection("Go to", Object.values(GO)),
    keySection("View", Object.values(VIEW)),
    keySection("Play", Object.values(PLAY)),
    section("Mouse and trackpad", GESTURES),
  );
  const close = element(
    "div",
    { className: "buttons" },
    button("Close", () => dialog.close()),
  );
  dialog.replaceChildren(element("h2", {}, "Keys and gestures"), columns, close);
  dialog.showModal();
}
