import { MILLISECOND_US, endUs, type Interval } from '../../model/time.js';

/** How badly an inner stretch fits an outer one. The logarithm keeps one late edge from outweighing an exact one. */
export function gapCost(startGapUs: number, endGapUs: number): number {
  return Math.log1p(Math.abs(startGapUs) / MILLISECOND_US) + Math.log1p(Math.abs(endGapUs) / MILLISECOND_US);
}

export function overlap(left: Interval, right: Interval, slackUs: number): boolean {
  return left.startUs < endUs(right) - slackUs && right.startUs < endUs(left) - slackUs;
}
