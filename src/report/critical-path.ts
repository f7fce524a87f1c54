import type { ActivityView } from './data.js';

/** One phase's last line and the next one's first may be printed in either order. */
const OVERLAP_MS = 20;

const endOf = ({ startMs, ms }: ActivityView): number => startMs + ms;
const leavesOf = (view: ActivityView): ActivityView[] =>
  view.children.length === 0 ? [view] : view.children.flatMap(leavesOf);

/**
 * The phases that a start waited for: the last to end, then the last to end before that began, and so on. Logs state
 * no dependencies, so this is inferred.
 */
export function criticalPath(start: ActivityView): Set<ActivityView> {
  const path = new Set<ActivityView>();
  const phases = leavesOf(start).sort((a, b) => endOf(b) - endOf(a));
  for (let untilMs = Infinity; ;) {
    const ended = phases.filter((phase) => phase.startMs < untilMs && endOf(phase) <= untilMs + OVERLAP_MS);
    if (ended.length === 0) return path;
    // Of phases that end together, the longest held things up.
    const longest = ended
      .filter((phase) => endOf(phase) >= endOf(ended[0]!) - OVERLAP_MS)
      .reduce((best, phase) => (phase.ms > best.ms ? phase : best));
    path.add(longest);
    untilMs = longest.startMs;
  }
}
