// Leading the user to stretches: suggested, random, doubtful, or typical of a state.

/** @import {State, Visit} from "./types.d.ts" */
import { post } from "./api.js";
import { count, percent, stateName } from "./format.js";
import { askForName } from "./panels/name-dialog.js";
import { change, flush } from "./saving.js";
import { store, update } from "./store.js";
import { toast } from "./toast.js";
import { showInContext } from "./view.js";

/** @param {Visit} visit */
export async function goTo(visit) {
  if (!(await showInContext(visit.stretch))) return;
  const { start, end } = visit.stretch;
  update({ visit, selection: { kind: "stretch", start, end } });
}

/** @param {"suggested" | "random" | "doubtful"} kind */
export async function visitNext(kind) {
  if (store.seeking) return;
  // A class's key must not land on the stretch that is being left.
  update({ selection: null, seeking: true });
  try {
    await flush();
    const { stretch, reason, label } = await post("next", { kind });
    // The user has pressed Esc, or selected something, while waiting.
    if (!store.seeking || store.selection) return;
    if (stretch) {
      await goTo({ kind, stretch, reason, label });
    } else {
      update({ visit: null });
      toast(reason);
    }
  } finally {
    update({ seeking: false });
  }
}

/** Go to a state's first typical stretch, or on to its next. @param {State} state */
export async function visitState(state) {
  const { visit } = store;
  const current = visit?.state === state ? state.typical.indexOf(visit.stretch) : -1;
  const index = (current + 1) % state.typical.length;
  const stretch = state.typical[index];
  if (!stretch) return;
  const signals = state.signals ? `: ${state.signals}` : "";
  const reason =
    `This is typical stretch ${index + 1} of ${state.typical.length}. ` +
    `The state covers ${percent(state.share)} of the data${signals}.`;
  await goTo({ kind: "state", stretch, reason, label: null, state });
}

/** Go to another stretch of the kind that is being visited. */
export async function visitAnother() {
  const { visit } = store;
  if (visit?.state) await visitState(visit.state);
  else if (visit && visit.kind !== "state") await visitNext(visit.kind);
}

/** @param {State} state */
export async function nameState(state) {
  const stretches = count(state.typical.length, "typical stretch", "typical stretches");
  const label = await askForName({
    title: `Name ${stateName(state.state).toLowerCase()}`,
    describe: () => ({ verb: "Name it", effect: `Its ${stretches} will get this label.` }),
  });
  if (!label) return;
  await change("name-state", { state: state.state, label });
  update({ visit: null, selection: null });
  toast(`Labelled ${stretches} as ${label}.`);
}
