import { UsageError, type Problem } from '../model/problem.js';
import type { ClusterSummary, Summary } from '../model/summary.js';

const MAX_LISTED = 100;

/** Counts every problem of a run, and keeps the first few. */
export class ProblemLog {
  readonly totals: Pick<Summary, 'damagedRecords' | 'unreadableFiles' | 'problems'> = {
    damagedRecords: 0,
    unreadableFiles: 0,
    problems: [],
  };

  add(problem: Problem): void {
    this.totals[problem.severity === 'damage' ? 'damagedRecords' : 'unreadableFiles']++;
    if (this.totals.problems.length < MAX_LISTED) this.totals.problems.push(problem);
  }

  /** Throws unless a control-plane log was among the inputs, or an input could not be read and may have held one. */
  requireRecords(clusters: readonly ClusterSummary[]): void {
    if (this.totals.unreadableFiles > 0 || clusters.some(({ programs }) => programs.length > 0)) return;
    const allRefused = this.totals.damagedRecords > 0 && clusters.every(({ input }) => input.files === 0);
    throw new NoRecords(allRefused);
  }
}

export class NoRecords extends UsageError {
  /** `explained`: each input has already had a problem of its own reported. */
  constructor(readonly explained: boolean) {
    super('no Kubernetes or etcd log lines found in the input; docs/inputs.md lists what can be read');
  }
}
