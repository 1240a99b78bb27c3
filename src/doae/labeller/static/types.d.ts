// What the server sends, and what the page keeps. Times are seconds on a recording's own axis, or
// frames where it has no rate. A span is half open.

export interface Span {
  start: number;
  end: number;
}

export interface Stretch extends Span {
  recording: number;
}

export interface LabelClass {
  name: string;
  colour: string;
  count: number;
}

export interface Status {
  title: string;
  phase: "reading" | "ready" | "failed";
  error: string | null;
  versions: { labels: number; predictions: number; states: number; score: number };
  labels_path: string;
  labels_error: string | null;
  classes: LabelClass[];
  can_undo: boolean;
  can_redo: boolean;
  task: { name: string; fraction: number | null } | null;
  model: { status: "none" | "stale" | "fresh" | "failed"; message: string };
  score_is_stale: boolean;
  finish: { status: "idle" | "running" | "done" | "failed"; message: string; files: string[] };
  warnings: string[];
}

export interface ListedRecording extends Span {
  name: string;
  subject: string | null;
  labelled: number;
  video: boolean;
}

export interface Channel {
  name: string;
  unit: string;
  low: number | null;
  high: number | null;
}

export interface Skeleton {
  points: string[];
  links: [number, number][];
  dimensions: 2 | 3;
  y_down: boolean;
  groups: number[];
}

export interface Recording extends Span {
  number: number;
  name: string;
  subject: string | null;
  rate: number | null;
  clock: number | null;
  dated: boolean;
  channels: Channel[];
  gaps: [number, number][];
  video: { url: string; name: string; offset: number; rate: number | null; convert: string } | null;
  pose: Skeleton | null;
}

export type Values = (number | null)[];

export interface Envelope extends Span {
  low: Values;
  high: Values;
}

export interface Frames {
  times: number[];
  breaks: number[];
  values: Values;
}

export type Trace = Envelope | Frames;

export interface Spectrogram extends Span {
  image: HTMLCanvasElement;
  top: number;
}

export interface Label extends Span {
  label: string;
  origin: string;
  unsaved?: boolean;
}

export interface Bout extends Span {
  label: string;
  confidence: number;
}

export interface Rows extends Span {
  labels: Label[];
  predictions: Bout[];
  confidence: Values;
  states: (Span & { state: number })[];
  /** The version of the labels when these were asked for. */
  version: number;
}

export interface State {
  state: number;
  share: number;
  colour: string;
  /** Words for what sets it apart. */
  signals: string;
  typical: Stretch[];
}

export interface Score {
  accuracy: number | null;
  macro_f1: number | null;
  basis: string;
  classes: { name: string; f1: number | null; labels: number; too_few: boolean }[];
  fair: { accuracy: number; labels: number } | null;
  curve: { labels: number; score: number }[];
  notes: string[];
}

export interface Poses {
  times: number[];
  /** By frame, point and axis. */
  points: Values[][];
}

export interface Selection extends Span {
  /** The end of a "growing" stretch follows the cursor. */
  kind: "stretch" | "growing" | "label" | "prediction";
  label?: string;
}

/** A stretch that the page led the user to. */
export interface Visit {
  kind: "suggested" | "random" | "doubtful" | "state";
  stretch: Stretch;
  reason: string;
  /** The model's guess. */
  label: string | null;
  state?: State;
}

/** A change to the labels that does no harm if it is sent twice. */
export interface Edit extends Stretch {
  action: "label" | "erase" | "accept";
  label?: string;
  origin?: string;
  replaces?: Span;
}

export interface Command {
  name: string;
  /** The first is the one shown on its button. */
  keys: string[];
  run: () => unknown;
  /** Whether holding the key down runs it again. */
  repeats?: boolean;
}
