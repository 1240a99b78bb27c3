// The held-out score, and how it has grown with the labels.

/** @import {Score} from "../types.d.ts" */
import { byId, contextOf, element } from "../dom.js";
import { count, percent } from "../format.js";
import { store, watch } from "../store.js";
import { FONT, INK, MUTED, RULE } from "../timeline/canvas.js";

/** @param {number} share @param {string} meaning */
function figure(share, meaning) {
  return element("div", {}, element("strong", {}, percent(share)), element("small", {}, meaning));
}

/** The score from 0 to 1, against the number of labels. @param {Score["curve"]} curve */
function curvePlot(curve) {
  const width = 224;
  const height = 56;
  const plotHeight = 36;
  const margin = 4;
  const most = curve[curve.length - 1].labels;
  const least = curve[0].labels;
  const canvas = element("canvas", {
    width: width * devicePixelRatio,
    height: height * devicePixelRatio,
    role: "img",
  });
  canvas.title = curve
    .map(({ labels, score }) => `${count(Math.round(labels), "label")}: ${percent(score)}`)
    .join("\n");
  canvas.style.width = `${width}px`;
  const context = contextOf(canvas);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.fillStyle = RULE;
  for (const y of [margin, margin + plotHeight]) context.fillRect(0, y, width, 1);
  context.fillStyle = INK;
  for (const { labels, score } of curve) {
    const x = margin + ((labels - least) / (most - least)) * (width - 2 * margin);
    const y = margin + (1 - score) * plotHeight;
    context.lineTo(x, y);
    context.fillRect(x - 2, y - 2, 4, 4);
  }
  context.stroke();
  context.font = FONT;
  context.fillStyle = MUTED;
  context.fillText(count(Math.round(least), "label"), 0, height - 3);
  context.textAlign = "right";
  context.fillText(count(Math.round(most), "label"), width, height - 3);
  return canvas;
}

function showScore() {
  const { score } = store;
  if (!score) return;
  const figures = element("div", { className: "figures" });
  const isRough = score.classes.some((other) => other.too_few);
  const notes = isRough ? ["Scores marked ? rest on too few labels.", ...score.notes] : score.notes;
  figures.classList.toggle("rough", isRough);
  if (score.accuracy !== null) figures.append(figure(score.accuracy, "of frames right"));
  if (score.fair) figures.append(figure(score.fair.accuracy, `on ${score.fair.labels} random`));
  byId("score").replaceChildren(
    figures,
    ...(score.curve.length > 1 ? [curvePlot(score.curve)] : []),
    ...notes.map((note) => element("p", {}, note)),
    element("p", { className: "muted" }, score.basis),
  );
}

export function startScore() {
  watch(() => [store.score], showScore);
  watch(
    () => [store.status?.score_is_stale, store.score],
    () => {
      byId("score-stale").hidden = !store.status?.score_is_stale || store.score?.accuracy === null;
    },
  );
}
