import type { TimeRange } from './format.js';
import { changeView, type View } from './view.js';

const MIN_RANGE_MS = 20;
const MIN_MARGIN_MS = 250;

/** The part of the logs that the view shows. A fragment that was edited by hand may hold anything. */
export function shownRange(view: View, all: TimeRange): TimeRange {
  const [fromMs, toMs] = [Math.max(all.fromMs, Number(view.from)), Math.min(all.toMs, Number(view.to))];
  return fromMs < toMs ? { fromMs, toMs } : all;
}

/** Keeps the length of a range that reaches past either end of the logs. */
export function zoomTo({ fromMs, toMs }: TimeRange, all: TimeRange, replace = false): void {
  const lengthMs = Math.max(MIN_RANGE_MS, toMs - fromMs);
  if (lengthMs >= all.toMs - all.fromMs) return changeView({ from: '', to: '' }, replace);
  const startMs = Math.max(all.fromMs, Math.min(fromMs, all.toMs - lengthMs));
  changeView({ from: String(Math.round(startMs)), to: String(Math.round(startMs + lengthMs)) }, replace);
}

export function zoomAround({ startMs, ms }: { startMs: number; ms: number }, all: TimeRange): void {
  const marginMs = Math.max(MIN_MARGIN_MS, ms / 10);
  zoomTo({ fromMs: startMs - marginMs, toMs: startMs + ms + marginMs }, all);
}

/** Multiplies the range's length by `scale`, and moves its middle by `shift` lengths. */
export function moved({ fromMs, toMs }: TimeRange, scale: number, shift: number): TimeRange {
  const lengthMs = toMs - fromMs;
  const middleMs = fromMs + lengthMs * (0.5 + shift);
  return { fromMs: middleMs - (lengthMs * scale) / 2, toMs: middleMs + (lengthMs * scale) / 2 };
}

export const overlaps = ({ startMs, ms }: { startMs: number; ms: number }, { fromMs, toMs }: TimeRange): boolean =>
  startMs <= toMs && startMs + ms >= fromMs;
