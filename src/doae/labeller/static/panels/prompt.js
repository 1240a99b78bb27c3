// The line above the timeline, which says what is selected and what can be done next.

/** @import {Recording, Selection, Visit} from "../types.d.ts" */
import { commandButton, GO, LABEL } from "../commands.js";
import { byId, element } from "../dom.js";
import { formatSpan, stateName } from "../format.js";
import { overlap } from "../spans.js";
import { store, watch } from "../store.js";

/** @typedef {{heading: string, text: string, buttons: HTMLElement[]}} Prompt */

function howToLabel() {
  return store.status?.classes.length
    ? "Press a class's key."
    : "Press C and type what happens in it.";
}

/** @param {Visit} visit @returns {Prompt} */
function forVisit({ kind, reason, label, state }) {
  if (state) {
    const buttons = [
      commandButton("Another", GO.skip),
      commandButton("Name the state", LABEL.accept),
    ];
    return { heading: `${stateName(state.state)}.`, text: reason, buttons };
  }
  const buttons = label ? [commandButton(`Accept ${label}`, LABEL.accept)] : [];
  if (kind === "doubtful") {
    return {
      heading: "Is this label right?",
      text: reason,
      buttons: [...buttons, commandButton("Keep it", GO.skip)],
    };
  }
  buttons.push(commandButton("None of my classes", LABEL.noClass), commandButton("Skip", GO.skip));
  const text = `${reason} ${howToLabel()} If it holds two things, drag across one first.`;
  return { heading: "What is this?", text, buttons };
}

/** @param {Selection} selection @param {Recording} recording @returns {Prompt} */
function forSelection(selection, recording) {
  const span = formatSpan(selection, recording);
  if (selection.kind === "label") {
    const text = `${span}. Drag an edge, or press another class's key.`;
    return { heading: `${selection.label},`, text, buttons: [commandButton("Erase", LABEL.erase)] };
  }
  if (selection.kind === "prediction") {
    const text = `${span}. If it is wrong, press the right class's key.`;
    const buttons = [commandButton("Accept", LABEL.accept), commandButton("Pass", LABEL.nextBout)];
    return { heading: `The model says ${selection.label},`, text, buttons };
  }
  if (selection.kind === "growing") {
    const text = "Play or move the cursor to where it ends, and press a class's key.";
    return { heading: `${span}.`, text, buttons: [commandButton("End here", LABEL.end)] };
  }
  const buttons = [commandButton("New class", LABEL.newClass)];
  if (store.status?.classes.length) buttons.push(commandButton("Erase", LABEL.erase));
  return { heading: `${span}.`, text: howToLabel(), buttons };
}

/** With nothing selected: the next step for a newcomer. @returns {Prompt} */
function nextStep() {
  const labelled = (store.status?.classes ?? []).filter((labelClass) => labelClass.count > 0);
  if (labelled.length === 0) {
    const hasMedia = store.recording?.video || store.recording?.pose;
    const watching = hasMedia ? "Press Space to watch. " : "";
    const text = `${watching}Drag across the signals where you know what happens. Scroll to zoom.`;
    return {
      heading: "Start here.",
      text,
      buttons: [commandButton("Pick one for me", GO.suggested)],
    };
  }
  if (labelled.length === 1) {
    const text =
      "Drag across something different, and press C to name it. The model then fills in the rest.";
    return { heading: "Now a second class.", text, buttons: [] };
  }
  const text =
    "Drag a stretch to label it, click one of the model's bouts to accept it, or ask what is most worth labelling.";
  return { heading: "", text, buttons: [commandButton("Next", GO.suggested)] };
}

function currentPrompt() {
  const { visit, selection, recording } = store;
  if (store.seeking) return { heading: "", text: "Looking for the next stretch…", buttons: [] };
  if (visit && selection?.kind === "stretch" && overlap(selection, visit.stretch))
    return forVisit(visit);
  if (selection && recording) return forSelection(selection, recording);
  if (visit) {
    const buttons = [
      commandButton("Go on", GO[visit.kind === "state" ? "skip" : visit.kind]),
      commandButton("Stop", LABEL.deselect),
    ];
    return { heading: "", text: "Label more around here, or go on to the next stretch.", buttons };
  }
  return nextStep();
}

function showPrompt() {
  const { heading, text, buttons } = currentPrompt();
  byId("prompt-text").replaceChildren(element("strong", {}, heading), " ", text);
  byId("prompt-text").title = text;
  byId("prompt-buttons").replaceChildren(...buttons);
  byId("prompt").classList.toggle("asking", Boolean(store.visit) || !store.status?.classes.length);
}

export function startPrompt() {
  watch(
    () => [store.recording, store.visit, store.seeking, store.selection, store.status?.classes],
    showPrompt,
  );
}
