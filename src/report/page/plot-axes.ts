import { dateOf, exactTimeOf, timeOf } from './format.js';

const [SECOND, MINUTE, HOUR, DAY] = [1_000, 60_000, 3_600_000, 86_400_000];

export const TIME_STEPS_MS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 30, 90, 365, 3650].map((count) => count * DAY),
];

export function timeTick(ms: number, stepMs: number): string {
  if (stepMs < SECOND) return exactTimeOf(ms);
  if (stepMs < MINUTE) return timeOf(ms);
  return ms % DAY === 0 ? dateOf(ms) : timeOf(ms).slice(0, 5);
}

const LENGTH_TICKS_MS = [
  1,
  3,
  10,
  30,
  100,
  300,
  SECOND,
  3 * SECOND,
  10 * SECOND,
  30 * SECOND,
  2 * MINUTE,
  10 * MINUTE,
  HOUR,
];

/** The vertical scale holds logarithms. */
export const levelOf = (ms: number): number => Math.log10(Math.max(1, ms));
export const levelTicks = (min: number, max: number): number[] =>
  LENGTH_TICKS_MS.map(levelOf).filter((level) => level >= min && level <= max);

export const levelTick = (level: number): string => roundLength(Math.round(10 ** level));

export function roundLength(ms: number): string {
  if (ms === 0) return '0';
  return ms < SECOND ? `${ms} ms` : ms % MINUTE === 0 ? `${ms / MINUTE} min` : `${ms / SECOND} s`;
}
