// From a key press to a command or a class.

/** @import {Command} from "./types.d.ts" */
import { GO, LABEL, PLAY, VIEW } from "./commands.js";
import { focusNewClass, labelWithClass } from "./panels/classes.js";
import { HELP } from "./panels/help.js";
import { store } from "./store.js";

/** @type {Command[]} */
const COMMANDS = [HELP, ...[LABEL, GO, VIEW, PLAY].flatMap((group) => Object.values(group))];
/** These act on a stretch that was just drawn. @type {Command[]} */
const ON_STRETCH = [LABEL.newClass, LABEL.noClass, LABEL.start, LABEL.end, VIEW.toSelection];
const DIGITS = "1234567890";
/** @type {Record<string, string>} */
const KEY_NAMES = {
  " ": "Space",
  Escape: "Esc",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

/** The key as the table of commands spells it. @param {KeyboardEvent} event */
function keyName(event) {
  const isLetter = /^\p{L}$/u.test(event.key);
  const isSign = event.key.length === 1 && !isLetter;
  let name = KEY_NAMES[event.key] ?? event.key;
  if (isLetter) {
    // On a Greek or Cyrillic keyboard, a letter stands for the Latin one in its place.
    name = /[a-z]/i.test(name) ? name.toUpperCase() : event.code.replace("Key", "");
  }
  // Keyboards differ in which signs need Shift or AltGr.
  if (event.shiftKey && !isSign) name = `Shift+${name}`;
  if (event.getModifierState("AltGraph")) return name;
  if (event.altKey && !isSign) name = `Alt+${name}`;
  return event.ctrlKey || event.metaKey ? `Ctrl+${name}` : name;
}

/** The class's place in the list, or -1 for any other key. @param {KeyboardEvent} event */
function classNumber(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return -1;
  if (event.getModifierState("AltGraph")) return -1;
  if (/^\d$/.test(event.key)) return DIGITS.indexOf(event.key);
  if (!event.code.startsWith("Digit")) return -1;
  return DIGITS.indexOf(event.code.slice(-1)) + (event.shiftKey ? DIGITS.length : 0);
}

/** Whether the key belongs to the control that has the focus. @param {KeyboardEvent} event */
function isTaken({ target, key }) {
  if (document.querySelector("dialog[open]")) return true;
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("input, select")) return true;
  return target.matches("button, summary") && (key === "Enter" || key === " ");
}

/** Give the keys back to the page when the user is done with a control. @param {KeyboardEvent} event */
function leaveField({ target, key }) {
  if (!(target instanceof HTMLElement) || target.closest("dialog")) return;
  // In a form, Enter must first submit it.
  const isEntered = key === "Enter" && target.matches("input:not(form *)");
  if (key === "Escape" || isEntered) target.blur();
}

/**
 * People draw a stretch and type its class. As commands, those letters would label something else.
 * @param {KeyboardEvent} event
 * @param {Command | undefined} command
 */
function startsName({ key, ctrlKey, metaKey }, command) {
  if (store.selection?.kind !== "stretch" || store.visit || ctrlKey || metaKey) return false;
  return /^\p{L}$/u.test(key) && !(command && ON_STRETCH.includes(command));
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (isTaken(event)) {
    leaveField(event);
    return;
  }
  const number = classNumber(event);
  const command = COMMANDS.find(({ keys }) => keys.includes(keyName(event)));
  if (number < 0 && startsName(event, command)) {
    focusNewClass();
    return;
  }
  if (number < 0 && !command) return;
  event.preventDefault();
  if (event.repeat && !command?.repeats) return;
  // On some keyboards a sign such as "+" or "=" is on a digit's key, and is then the command.
  if (command) command.run();
  else labelWithClass(number);
}

export function startKeyboard() {
  addEventListener("keydown", onKey);
  // A clicked button would keep the focus, and then take Space and Enter for itself.
  addEventListener("mousedown", (event) => {
    const { target } = event;
    if (!(target instanceof Element) || !target.closest("button, summary")) return;
    event.preventDefault();
    if (!target.closest("dialog") && document.activeElement instanceof HTMLElement) {
      document.activeElement.blur();
    }
  });
}
