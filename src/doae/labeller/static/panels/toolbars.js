// The bars above and below the timeline: playing and zooming, and the choice of signals.

import { commandButton, PLAY, quietButton, VIEW } from "../commands.js";
import { button, byId, element, shortenedName, typedById } from "../dom.js";
import { count, formatDate, formatDuration, formatTime } from "../format.js";
import { SPEEDS } from "../media/playback.js";
import { length } from "../spans.js";
import { store, update, watch } from "../store.js";
import {
  isSortedByUse,
  laneInputs,
  overflows,
  shownChannels,
  sortByUse,
  toggleSignal,
} from "../timeline/lanes.js";

function showName() {
  const { recording } = store;
  if (!recording) return;
  const duration = element("small", {}, formatDuration(length(recording), recording));
  byId("recording-name").replaceChildren(shortenedName(recording.name), duration);
}

function showCursorTime() {
  const { recording, cursor } = store;
  if (!recording) return;
  const before = recording.rate === null ? "frame" : formatDate(cursor, recording);
  byId("cursor-time").textContent = `${before} ${formatTime(cursor, recording)}`;
}

function startPlayControls() {
  const play = commandButton("Play", PLAY.play);
  const speed = typedById("speed", HTMLSelectElement);
  byId("play-buttons").append(play);
  speed.append(...SPEEDS.map((value) => new Option(`${value}×`, String(value))));
  speed.addEventListener("change", () => {
    update({ speed: Number(speed.value) });
    speed.blur();
  });
  watch(
    () => [store.playing, store.speed],
    () => {
      play.firstChild?.replaceWith(store.playing ? "Pause" : "Play");
      speed.value = String(store.speed);
    },
  );
}

/** @param {string[]} hidden */
function hiddenMenu(hidden) {
  const heading = new Option(`Show hidden (${hidden.length})`);
  const options = [heading, new Option("All of them"), ...hidden.map((name) => new Option(name))];
  const menu = element("select", { ariaLabel: "Show a hidden signal" }, ...options);
  menu.addEventListener("change", () => {
    if (menu.selectedIndex === 1) update({ hidden: [] });
    else toggleSignal("hidden", hidden[menu.selectedIndex - 2]);
  });
  return menu;
}

function showSignalTools() {
  const names = (store.recording?.channels ?? []).map((channel) => channel.name);
  const hidden = names.filter((name) => store.hidden.includes(name));
  const isSorted = isSortedByUse();
  const tools = [];
  if (!isSorted) tools.push(button("Put the most useful first", sortByUse));
  if (hidden.length > 0) tools.push(hiddenMenu(hidden));
  const fit = commandButton("Scale to view", VIEW.fitHeight);
  fit.ariaPressed = String(store.fitHeight);
  tools.push(fit);
  if (store.recording?.video || store.recording?.pose) {
    const media = commandButton(store.recording.video ? "Video" : "Figure", PLAY.media);
    media.ariaPressed = String(store.showMedia);
    tools.push(media);
  }
  byId("signal-buttons").replaceChildren(...tools);
  const shown = shownChannels().length;
  const hint = overflows() ? ": scroll their names, or press ↓" : "";
  byId("signal-count").textContent = count(shown, "signal") + hint;
}

export function startToolbars() {
  byId("zoom-buttons").append(
    quietButton("−", VIEW.zoomOut),
    quietButton("+", VIEW.zoomIn),
    commandButton("Whole", VIEW.whole),
  );
  startPlayControls();
  watch(() => [store.recording?.number], showName);
  watch(() => [store.recording?.number, store.cursor], showCursorTime);
  watch(() => [...laneInputs(), store.fitHeight, store.showMedia], showSignalTools);
}
