// The list of states that were found without labels.

import { byId, element } from "../dom.js";
import { percent, stateName } from "../format.js";
import { store, watch } from "../store.js";
import { stateLooks, swatch } from "../timeline/bands.js";
import { visitState } from "../visiting.js";

function showStates() {
  const lookOf = stateLooks();
  const buttons = store.states.map((state) =>
    element(
      "button",
      {
        type: "button",
        title: state.signals,
        ariaPressed: String(state === store.visit?.state),
        onclick: () => visitState(state),
      },
      swatch(lookOf(state.state)),
      element("span", {}, stateName(state.state)),
      element("small", {}, percent(state.share)),
    ),
  );
  const hint = buttons.length
    ? "Click one to see its typical stretches and name it."
    : "Patterns that recur are listed here once they are found.";
  byId("states").replaceChildren(...buttons, element("p", { className: "muted" }, hint));
}

export function startStates() {
  watch(() => [store.states, store.visit?.state], showStates);
}
