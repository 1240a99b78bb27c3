// The list of classes, with each one's key, labels and score; and adding, renaming and merging them.

/** @import {LabelClass} from "../types.d.ts" */
import { button, byId, element, typedById } from "../dom.js";
import { labelSelection } from "../editing.js";
import { count } from "../format.js";
import { change } from "../saving.js";
import { store, update, watch } from "../store.js";
import { classLooks, swatch } from "../timeline/bands.js";
import { toast } from "../toast.js";
import { askForName } from "./name-dialog.js";

const input = typedById("class-name", HTMLInputElement);

/** The digits, then the digits with Shift. Later classes are typed by name. @param {number} number */
function keyOf(number) {
  const digit = (number + 1) % 10;
  if (number < 10) return String(digit);
  return number < 20 ? `⇧${digit}` : "";
}

export function focusNewClass() {
  input.focus();
}

/** @param {number} number The class's place in the list. */
export async function labelWithClass(number) {
  const labelClass = store.status?.classes[number];
  if (labelClass) await labelSelection(labelClass.name);
  else toast(`No class has the key ${keyOf(number)} yet. Press C to add one.`);
}

/** @param {SubmitEvent} event */
async function submitName(event) {
  event.preventDefault();
  const name = input.value.trim();
  input.value = "";
  input.blur();
  if (!name) return;
  if (store.selection) await labelSelection(name);
  else await change("class", { name });
}

/** @param {LabelClass} labelClass */
async function rename({ name: old, count: labels }) {
  /** @param {string} name */
  const describe = (name) => {
    if (name !== old && store.status?.classes.some((other) => other.name === name)) {
      return {
        verb: "Merge",
        effect: `Its ${count(labels, "label")} will join ${name}. This can be undone.`,
      };
    }
    return { verb: "Rename", effect: "To merge it into another class, give it that class's name." };
  };
  const remove = labels === 0 ? () => change("remove-class", { name: old }) : undefined;
  const name = await askForName({ title: `Rename or merge ${old}`, value: old, describe, remove });
  if (!name || name === old) return;
  await change("rename", { old, new: name });
  update({ selection: null });
}

/** @param {string} name */
function scoreCell(name) {
  const score = store.score?.classes.find((other) => other.name === name);
  if (!score || score.f1 === null)
    return element("small", { title: "Too few labels to score" }, "–");
  if (!score.too_few) return element("small", { className: "firm" }, score.f1.toFixed(2));
  return element("small", { title: "It rests on too few labels" }, `${score.f1.toFixed(2)}?`);
}

function showClasses() {
  const classes = store.status?.classes ?? [];
  const lookOf = classLooks();
  const rows = classes.map((labelClass, number) => {
    const { name } = labelClass;
    const apply = element(
      "button",
      {
        type: "button",
        title: `Label the selection as ${name}`,
        onclick: () => labelSelection(name),
      },
      element("kbd", {}, keyOf(number)),
      swatch(lookOf(name)),
      element("span", {}, name),
      element("small", {}, labelClass.count.toLocaleString("en")),
      scoreCell(name),
    );
    const title = `Rename or merge ${name}`;
    return element(
      "li",
      {},
      apply,
      button("⋯", () => rename(labelClass), { title, ariaLabel: title }),
    );
  });
  byId("classes").replaceChildren(...rows);
  byId("class-columns").hidden = classes.length === 0;
  byId("class-names").replaceChildren(...classes.map(({ name }) => new Option(name)));
}

export function startClasses() {
  byId("class-form").addEventListener("submit", submitName);
  watch(() => [store.status?.classes, store.score], showClasses);
  watch(
    () => [Boolean(store.selection)],
    () => input.setAttribute("placeholder", store.selection ? "Name the selection" : "New class"),
  );
}
