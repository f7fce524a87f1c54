import { newClusterFacts } from '../model/cluster-facts.js';
import type { Finding } from '../model/finding.js';
import type { InputCluster } from '../model/input.js';
import { Failure, type Problem, type ProblemSink } from '../model/problem.js';
import type { ClusterSummary, Summary } from '../model/summary.js';
import { discoverClusters } from '../read/discover.js';
import { Redactor } from '../redact/redactor.js';
import { ReportCollector } from '../report/collect/collector.js';
import type { ClusterReport, Report } from '../report/data.js';
import { embeddedBytes } from '../report/embedded-json.js';
import { SummaryCollector } from '../report/summary/collector.js';
import { overallVerdict, worstFirst } from '../report/summary/verdict.js';
import { analyze } from './analyze.js';
import { readSettings, type InputOptions, type ReadSettings } from './input-options.js';
import { ProblemLog } from './problems.js';

/** With the page's own code, the file stays under 10 MB. */
const MAX_DATA_BYTES = 9_000_000;

export interface ReportOptions extends InputOptions {
  /** Stops the run, which then throws Failure. */
  signal?: AbortSignal;
  onProblem?: ProblemSink;
  /** Told how much of the input has been read, from 0 to 1. */
  onProgress?: (share: number) => void;
}

/** Reads clusters for a page or a comparison, and accounts for what could not be read. */
export class Reading {
  readonly problems = new ProblemLog();
  private readonly settings: ReadSettings;
  private readonly redactor: Redactor | undefined;

  /** Throws UsageError for a bad option. */
  constructor(
    private readonly options: ReportOptions,
    keepText: boolean,
  ) {
    const onProblem: ProblemSink = (problem) => {
      this.problems.add(problem);
      options.onProblem?.(problem);
    };
    this.settings = { ...readSettings(options, onProblem), keepText, signal: options.signal };
    this.redactor = options.redact ? new Redactor() : undefined;
  }

  shownPath(path: string): string {
    return this.redactor?.filePath(path) ?? path;
  }

  discover(inputs: readonly string[]): Promise<InputCluster[]> {
    return discoverClusters(inputs, this.options, (problem) => this.addProblem(problem));
  }

  /** Reads one of `all`. */
  async read(
    cluster: InputCluster,
    all: readonly InputCluster[],
    onFinding: (finding: Finding) => void,
  ): Promise<ClusterSummary> {
    const { signal, onProgress } = this.options;
    const [facts, collector, index] = [newClusterFacts(cluster.name), new SummaryCollector(), all.indexOf(cluster)];
    let [foundBytes, readBytes] = [0, 0];
    const settings: ReadSettings = {
      ...this.settings,
      onBytesFound: (bytes) => (foundBytes = bytes),
      onBytesRead: (bytes) =>
        onProgress?.((index + (foundBytes > 0 ? Math.min(1, (readBytes += bytes) / foundBytes) : 0)) / all.length),
    };
    try {
      for await (const findings of analyze(cluster, settings, facts)) {
        if (signal?.aborted) break;
        for (const finding of findings) {
          collector.add(finding);
          onFinding(finding);
        }
      }
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.addProblem({ severity: 'failure', file: cluster.paths[0] ?? cluster.name, cause: error.message });
    }
    if (signal?.aborted) throw new Failure('stopped before the end of the input; nothing was written');
    return collector.finish(facts);
  }

  /** For problems that do not pass through `analyze`, which redacts its own. */
  private addProblem(problem: Problem): void {
    this.problems.add(this.redactor?.problem(problem) ?? problem);
    // The user needs the true path to mend a mistyped input.
    this.options.onProblem?.(problem);
  }
}

/** Throws UsageError if no input holds a log. */
export async function buildReport(
  inputs: readonly string[],
  options: ReportOptions,
  maxBytes = MAX_DATA_BYTES,
): Promise<{ report: Report; summary: Summary }> {
  const reading = new Reading(options, true);
  const found = await reading.discover(inputs);
  const reports = new Map<ClusterSummary, ClusterReport>();
  let freeBytes = maxBytes;
  for (const cluster of found) {
    // What a small cluster leaves of its share goes to those after it.
    const collector = new ReportCollector(Math.max(0, freeBytes) / (found.length - reports.size));
    const summary = await reading.read(cluster, found, (finding) => collector.add(finding));
    const report = collector.finish(summary);
    reports.set(summary, report);
    freeBytes -= embeddedBytes(report);
  }
  const clusters = [...reports.keys()];
  const { totals } = reading.problems;
  reading.problems.requireRecords(clusters);
  const verdict = overallVerdict(clusters);
  return {
    report: { verdict, ...totals, clusters: worstFirst(clusters).map((cluster) => reports.get(cluster)!) },
    summary: {
      verdict,
      ok: totals.unreadableFiles === 0,
      clusters,
      alreadyDelivered: 0,
      ...totals,
      delivery: [],
      finished: true,
      timeShiftSeconds: 0,
      notes: [],
      links: [],
    },
  };
}
