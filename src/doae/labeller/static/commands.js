// Everything that a key or a button does. The keyboard, the buttons and the help all read this table.

/** @import {Command} from "./types.d.ts" */
import { button, element } from "./dom.js";
import { accept, eraseSelection, labelSelection, NO_CLASS, redo, skip, undo } from "./editing.js";
import { changeSpeed, stepFrame, togglePlay } from "./media/playback.js";
import { focusNewClass } from "./panels/classes.js";
import { deselect, endAtCursor, startAtCursor, stepThroughBouts } from "./selecting.js";
import { store, update } from "./store.js";
import { scrollSignals } from "./timeline/lanes.js";
import { openNeighbour, pan, showWhole, zoom, zoomToSelection } from "./view.js";
import { visitNext } from "./visiting.js";

const ZOOM_STEP = 1.6;
// A share of the view.
const PAN_STEP = 0.2;

/** @satisfies {Record<string, Command>} */
export const LABEL = {
  newClass: { name: "Type a class's name, new or old", keys: ["C"], run: focusNewClass },
  noClass: {
    name: "Label as none of my classes",
    keys: ["X"],
    run: () => labelSelection(NO_CLASS),
  },
  erase: { name: "Erase the selected labels", keys: ["Delete", "Backspace"], run: eraseSelection },
  start: { name: "Start the stretch at the cursor", keys: ["I", "["], run: startAtCursor },
  end: { name: "End the stretch at the cursor", keys: ["O", "]"], run: endAtCursor },
  accept: { name: "Accept the predicted bout", keys: ["Enter", "A"], run: accept },
  nextBout: {
    name: "Select the next predicted bout",
    keys: ["Shift+→"],
    run: () => stepThroughBouts(1),
  },
  previousBout: {
    name: "Select the one before",
    keys: ["Shift+←"],
    run: () => stepThroughBouts(-1),
  },
  deselect: { name: "Select nothing", keys: ["Esc"], run: deselect },
  undo: { name: "Undo", keys: ["Ctrl+Z"], run: undo },
  redo: { name: "Redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], run: redo },
};

/** @satisfies {Record<string, Command>} */
export const GO = {
  suggested: {
    name: "The stretch most worth labelling",
    keys: ["N"],
    run: () => visitNext("suggested"),
  },
  random: {
    name: "A random stretch, for a fair test",
    keys: ["R"],
    run: () => visitNext("random"),
  },
  doubtful: { name: "A label that looks wrong", keys: ["W"], run: () => visitNext("doubtful") },
  skip: { name: "Skip to another of the same kind", keys: ["S"], run: skip },
  nextRecording: {
    name: "The next recording",
    keys: ["J", "PageDown"],
    run: () => openNeighbour(1),
  },
  previousRecording: {
    name: "The recording before",
    keys: ["K", "PageUp"],
    run: () => openNeighbour(-1),
  },
};

/** @satisfies {Record<string, Command>} */
export const VIEW = {
  zoomIn: { name: "Zoom in", keys: ["+", "="], repeats: true, run: () => zoom(1 / ZOOM_STEP) },
  zoomOut: { name: "Zoom out", keys: ["-"], repeats: true, run: () => zoom(ZOOM_STEP) },
  toSelection: { name: "Zoom to the selection", keys: ["Z"], run: zoomToSelection },
  whole: { name: "Show the whole recording", keys: ["F"], run: showWhole },
  earlier: { name: "Pan to earlier", keys: ["←"], repeats: true, run: () => pan(-PAN_STEP) },
  later: { name: "Pan to later", keys: ["→"], repeats: true, run: () => pan(PAN_STEP) },
  up: { name: "Scroll the signals up", keys: ["↑"], repeats: true, run: () => scrollSignals(-1) },
  down: {
    name: "Scroll the signals down",
    keys: ["↓"],
    repeats: true,
    run: () => scrollSignals(1),
  },
  fitHeight: {
    name: "Scale the signals to the view, or back",
    keys: ["Y"],
    run: () => update({ fitHeight: !store.fitHeight }),
  },
};

/** @satisfies {Record<string, Command>} */
export const PLAY = {
  play: { name: "Play or pause; a selection loops", keys: ["Space"], run: togglePlay },
  back: { name: "One frame back", keys: [","], repeats: true, run: () => stepFrame(-1) },
  forward: { name: "One frame on", keys: ["."], repeats: true, run: () => stepFrame(1) },
  slower: { name: "Slower", keys: ["<"], run: () => changeSpeed(-1) },
  faster: { name: "Faster", keys: [">"], run: () => changeSpeed(1) },
  media: {
    name: "Hide or show the video and figure",
    keys: ["V"],
    run: () => update({ showMedia: !store.showMedia }),
  },
};

/** @param {string} key */
export function keyCap(key) {
  return element("kbd", {}, navigator.userAgent.includes("Mac") ? key.replace("Ctrl", "⌘") : key);
}

/**
 * A button that shows its key.
 * @param {string} text
 * @param {Command} command
 */
export function commandButton(text, command) {
  const made = quietButton(text, command);
  made.append(keyCap(command.keys[0]));
  return made;
}

/**
 * A button that tells its key only under the pointer.
 * @param {string} text
 * @param {Command} command
 */
export function quietButton(text, command) {
  const title = `${command.name} (${keyCap(command.keys[0]).textContent})`;
  return button(text, () => command.run(), { title });
}
