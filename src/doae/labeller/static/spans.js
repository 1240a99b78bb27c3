// Arithmetic on spans of time.

/** @import {Span} from "./types.d.ts" */

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/** @param {Span} span */
export function length(span) {
  return span.end - span.start;
}

/** @param {Span} span */
export function middle(span) {
  return (span.start + span.end) / 2;
}

/** @param {Span} span @param {number} time */
export function includes(span, time) {
  return span.start <= time && time < span.end;
}

/** @param {Span} outer @param {Span} inner */
export function covers(outer, inner) {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** @param {Span} a @param {Span} b */
export function overlap(a, b) {
  return a.start < b.end && b.start < a.end;
}

/** The span between two times, in either order. @param {number} a @param {number} b */
export function between(a, b) {
  return { start: Math.min(a, b), end: Math.max(a, b) };
}

/** @param {Span} span @param {number} margin Added on each side. */
export function widened(span, margin) {
  return { start: span.start - margin, end: span.end + margin };
}

/**
 * What is left of the spans once a hole is cut in them.
 * @template {Span} S
 * @param {S[]} spans
 * @param {Span} hole
 * @returns {S[]}
 */
export function without(spans, hole) {
  return spans.flatMap((span) => {
    if (!overlap(span, hole)) return [span];
    const before = { ...span, end: hole.start };
    const after = { ...span, start: hole.end };
    return [before, after].filter((part) => length(part) > 0);
  });
}
