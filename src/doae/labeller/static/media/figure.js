// Poses or markers at the cursor, as a figure. The camera follows it over a grid that stays put.

/** @import {Poses, Skeleton, Span, Values} from "../types.d.ts" */
import { get, keepLoaded } from "../api.js";
import { byId, drag } from "../dom.js";
import { frameLength } from "../format.js";
import { clamp, includes } from "../spans.js";
import { store, update } from "../store.js";
import { keepDrawn, MUTED } from "../timeline/canvas.js";
import { pace } from "./video.js";

// The cursor lies in one block of frames. It is loaded with one more on each side, which together
// are fewer than the 600 frames that the server gives without thinning.
const BLOCK_FRAMES = 190;
// The camera aims at the mean of this many frames on each side, so that it does not shake.
const STEADYING_FRAMES = 12;
// Okabe and Ito's, for each animal or person.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"];
// The figure fits the pane in this share of the frames. The rest may hold a tracker's wild points.
const RADIUS_QUANTILE = 0.85;
// Of the pane's shorter side: a little under half, which leaves a margin.
const RADIUS_SHARE = 0.44;
// The faint figures on each side, and the time and the distance between them.
const MOST_ECHOES = 3;
const ECHO_SECONDS = 0.15;
const ECHO_RADII = 1.4;
// More names than this would hide the figure.
const MOST_NAMED_POINTS = 8;
const RADIANS_PER_PIXEL = 0.01;
const ZOOM_PER_PIXEL = 0.002;
const LEAST_ZOOM = 0.2;
const MOST_ZOOM = 10;

/** @type {(Poses & Span & {recording: number, radius: number}) | null} */
let loaded = null;
/** The angles, in radians, apply only in 3-D. */
let camera = { turn: 0.9, tilt: 0.2, zoom: 1 };

function blockAtCursor() {
  const { recording, cursor } = store;
  if (!recording?.pose) return null;
  return Math.floor((cursor - recording.start) / (BLOCK_FRAMES * frameLength(recording)));
}

async function load() {
  const { recording } = store;
  const block = blockAtCursor();
  if (!recording || block === null) return;
  const blockLength = BLOCK_FRAMES * frameLength(recording);
  const span = {
    start: recording.start + (block - 1) * blockLength,
    end: recording.start + (block + 2) * blockLength,
  };
  /** @type {Poses} */
  const poses = await get("pose", { recording: recording.number, ...span });
  const whole = { recording: recording.number, start: recording.start, end: recording.end };
  // Measured once, on frames from all over the recording, so that the figure keeps its size.
  const isMeasured = loaded?.recording === recording.number;
  const radius = loaded && isMeasured ? loaded.radius : typicalRadius(await get("pose", whole));
  loaded = { ...poses, ...span, recording: recording.number, radius };
  update({});
}

/** @param {Values} point @returns {point is number[]} */
function isSeen(point) {
  return point.every((value) => value !== null);
}

/** @param {number[][]} points */
function centreOf(points) {
  return points[0].map(
    (_, axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length,
  );
}

/** How far the figure reaches from its centre, in all but the few frames where tracking strays. @param {Poses} poses */
function typicalRadius(poses) {
  const radii = poses.points
    .map((frame) => frame.filter(isSeen))
    .filter((points) => points.length > 0)
    .map((points) => {
      const centre = centreOf(points);
      return Math.max(
        ...points.map((point) => Math.hypot(...point.map((x, axis) => x - centre[axis]))),
      );
    })
    .sort((a, b) => a - b);
  return radii[Math.floor(RADIUS_QUANTILE * radii.length)] || 1;
}

/** A point as the camera sees it: to the right, and down. @param {number[]} point @param {Skeleton} skeleton */
function project(point, skeleton) {
  const [x, y, z] = point;
  if (skeleton.dimensions === 2) return [x, skeleton.y_down ? y : -y];
  const { turn, tilt } = camera;
  const away = x * Math.sin(turn) + y * Math.cos(turn);
  return [x * Math.cos(turn) - y * Math.sin(turn), -z * Math.cos(tilt) - away * Math.sin(tilt)];
}

/** @param {CanvasRenderingContext2D} context @param {number[]} origin @param {number} width @param {number} height */
function drawGrid(context, [left, top], width, height) {
  const spacing = height / 5;
  context.fillStyle = "#c9ced4";
  for (let x = (left % spacing) - spacing; x < width; x += spacing) {
    for (let y = (top % spacing) - spacing; y < height; y += spacing) context.fillRect(x, y, 2, 2);
  }
}

/** @param {CanvasRenderingContext2D} context @param {(number[] | null)[]} points @param {Skeleton} skeleton */
function drawSkeleton(context, points, skeleton) {
  /** @param {number} index */
  const colourOf = (index) => COLOURS[skeleton.groups[index] % COLOURS.length];
  const centre = centreOf(points.filter((point) => point !== null));
  context.lineWidth = 2;
  for (const [from, to] of skeleton.links) {
    const [a, b] = [points[from], points[to]];
    if (!a || !b) continue;
    context.strokeStyle = `${colourOf(from)}99`;
    context.beginPath();
    context.moveTo(a[0], a[1]);
    context.lineTo(b[0], b[1]);
    context.stroke();
  }
  points.forEach((point, index) => {
    if (!point) return;
    context.fillStyle = colourOf(index);
    context.beginPath();
    context.arc(point[0], point[1], 3, 0, 2 * Math.PI);
    context.fill();
    if (points.length > MOST_NAMED_POINTS) return;
    context.fillStyle = MUTED;
    const isLeft = point[0] < centre[0];
    context.textAlign = isLeft ? "right" : "left";
    context.fillText(skeleton.points[index], point[0] + (isLeft ? -7 : 7), point[1]);
  });
}

/** @param {CanvasRenderingContext2D} context @param {number} width @param {number} height */
function draw(context, width, height) {
  const { recording, cursor } = store;
  const skeleton = recording?.pose;
  if (!skeleton || loaded?.recording !== recording.number) return;
  // While a drag outruns the loading, the nearest frame that is loaded stands in.
  const index = Math.max(
    0,
    loaded.times.findLastIndex((time) => time <= cursor + frameLength(recording) / 2),
  );
  const frame = loaded.points[index] ?? [];
  const isInGap = recording.gaps.some(([start, end]) => includes({ start, end }, cursor));
  context.fillStyle = MUTED;
  if (isInGap || !frame.some(isSeen)) {
    context.fillText("No point is seen in this frame.", 10, 14);
    return;
  }
  context.fillText(
    skeleton.dimensions === 3 ? "Drag to turn, scroll to zoom" : "Scroll to zoom",
    10,
    14,
  );

  const nearby = loaded.points.slice(
    Math.max(0, index - STEADYING_FRAMES),
    index + STEADYING_FRAMES,
  );
  const centre = project(centreOf(nearby.flat().filter(isSeen)), skeleton);
  const scale = (RADIUS_SHARE * camera.zoom * Math.min(width, height)) / loaded.radius;
  const origin = [width / 2 - scale * centre[0], height / 2 - scale * centre[1]];
  /** @param {Values[]} points @param {number} left */
  const onScreen = (points, left) =>
    points.map((point) => {
      if (!isSeen(point)) return null;
      const [x, y] = project(point, skeleton);
      return [left + scale * x, origin[1] + scale * y];
    });
  drawGrid(context, origin, width, height);
  drawSkeleton(context, onScreen(frame, origin[0]), skeleton);

  // An upright figure leaves room beside it for the poses before and after, which show the movement.
  if (skeleton.dimensions === 2) return;
  const spacing = ECHO_RADII * scale * loaded.radius;
  const step = Math.max(1, Math.round((ECHO_SECONDS * pace()) / frameLength(recording)));
  const echoes = Math.min(MOST_ECHOES, Math.floor((width / spacing - 1) / 2));
  context.globalAlpha = 0.25;
  for (let place = -echoes; place <= echoes; place++) {
    const echo = loaded.points[index + place * step];
    if (place === 0 || !echo?.some(isSeen)) continue;
    const [x] = project(centreOf(echo.filter(isSeen)), skeleton);
    drawSkeleton(context, onScreen(echo, width / 2 + place * spacing - scale * x), skeleton);
  }
}

/** @param {PointerEvent} press */
function turn(press) {
  const before = camera;
  drag(press, (event) => {
    const tilt = before.tilt + (event.clientY - press.clientY) * RADIANS_PER_PIXEL;
    camera = {
      zoom: camera.zoom,
      turn: before.turn + (event.clientX - press.clientX) * RADIANS_PER_PIXEL,
      tilt: clamp(tilt, -Math.PI / 2, Math.PI / 2),
    };
    update({});
  });
}

/** @param {WheelEvent} event */
function zoom(event) {
  event.preventDefault();
  camera = {
    ...camera,
    zoom: clamp(camera.zoom * Math.exp(-event.deltaY * ZOOM_PER_PIXEL), LEAST_ZOOM, MOST_ZOOM),
  };
  update({});
}

export function startFigure() {
  byId("figure").addEventListener("wheel", zoom, { passive: false });
  keepLoaded(() => [store.recording?.number, blockAtCursor()], load);
  keepDrawn("figure", () => [store.recording?.number, store.cursor, loaded, camera], draw);
  byId("figure").addEventListener("pointerdown", turn);
}
