import type { ActivityView } from './data.js';

/** One phase's last line and the next one's first may be printed in either order. */
const OVERLAP_MS = 20;

const endOf = ({ startMs, ms }: ActivityView): number => startMs + ms;
const phasesOf = (boot: ActivityView): ActivityView[] => (boot.children.length === 0 ? [boot] : boot.children);

/** Of the phases that were over by a time, the last. Of several that ended together, the longest held things up. */
function lastBefore(phases: readonly ActivityView[], untilMs: number): ActivityView | undefined {
  const ended = phases.filter((phase) => phase.startMs < untilMs && endOf(phase) <= untilMs + OVERLAP_MS);
  const lastMs = ended.reduce((max, phase) => Math.max(max, endOf(phase)), -Infinity);
  return ended.filter((phase) => endOf(phase) >= lastMs - OVERLAP_MS).sort((a, b) => b.ms - a.ms)[0];
}

/**
 * The phases that a start waited for: the last to end, then the last to end before that began, and so on, within one
 * process for as long as it has any. Logs state no dependencies, so this is inferred.
 */
export function criticalPath(start: ActivityView): Set<ActivityView> {
  const processes = (start.kind === 'cluster_start' ? start.children : [start]).map(phasesOf);
  const [path, all] = [new Set<ActivityView>(), processes.flat()];
  for (let phase = lastBefore(all, Infinity); phase;) {
    path.add(phase);
    const own = processes.find((phases) => phases.includes(phase!))!;
    phase = lastBefore(own, phase.startMs) ?? lastBefore(all, phase.startMs);
  }
  return path;
}
