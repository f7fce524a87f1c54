import { newClusterFacts } from '../model/cluster-facts.js';
import type { InputCluster } from '../model/input.js';
import { Failure, type ProblemSink } from '../model/problem.js';
import type { ClusterSummary, Summary } from '../model/summary.js';
import { counted } from '../model/text.js';
import { SECOND_US } from '../model/time.js';
import { Presentation } from '../otel/presentation.js';
import { MAX_SERIES } from '../otel/series.js';
import { Telemetry } from '../otel/telemetry.js';
import { discoverClusters } from '../read/discover.js';
import { SummaryCollector } from '../report/summary/collector.js';
import { overallVerdict } from '../report/summary/verdict.js';
import { analyze } from './analyze.js';
import { readSettings, type InputOptions, type ReadSettings } from './input-options.js';
import type { Output } from './output.js';
import { ProblemLog } from './problems.js';
import { parseShiftTarget, shiftToReach } from './time-shift.js';

export interface RunOptions extends InputOptions {
  /** Moves everything by one offset, so that the logs end `now` or at an RFC 3339 time. */
  shiftTo?: string;
  /** Stops the run. The summary then says what was and was not delivered. */
  signal?: AbortSignal;
  /** Told of each damaged record and unreadable file as it is met. */
  onProblem?: ProblemSink;
  /** Told how much of the input has been read, from 0 to 1. */
  onProgress?: (share: number) => void;
}

/** Once nothing can be delivered, reading goes on this long, so that a log of usual size is counted in full. */
const COUNTING_GRACE_MS = 1_500;

/** One batch run: reads each cluster in turn, no faster than the outputs take it. */
export class Conversion {
  private readonly problems: ProblemLog;
  private readonly settings: ReadSettings;
  private readonly shiftTargetUs: number | undefined;
  private presentation: Presentation;
  private overflowed = 0;
  private failedAtMs: number | undefined;

  /** Throws UsageError for a bad option. */
  constructor(
    private readonly options: RunOptions,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.problems = new ProblemLog(options.onProblem);
    this.settings = { ...readSettings(options, this.problems.add), signal: options.signal };
    this.shiftTargetUs = options.shiftTo === undefined ? undefined : parseShiftTarget(options.shiftTo, this.settings);
    this.presentation = new Presentation(env);
  }

  /** Closes the outputs, whatever happens. Throws UsageError if no input holds a log. */
  async run(inputs: readonly string[], outputs: readonly Output[]): Promise<Summary> {
    const summaries: ClusterSummary[] = [];
    try {
      const clusters = await discoverClusters(inputs, this.options, this.problems.add);
      if (this.shiftTargetUs !== undefined) {
        this.presentation = new Presentation(this.env, await shiftToReach(this.shiftTargetUs, clusters, this.settings));
      }
      let finished = true;
      for (const [index, cluster] of clusters.entries()) {
        const converted = await this.convert(cluster, outputs, (share) =>
          this.options.onProgress?.((index + share) / clusters.length),
        );
        summaries.push(converted.summary);
        finished = converted.finished;
        if (!finished) break;
      }
      if (finished) this.problems.requireRecords(summaries);
      for (const output of outputs) await output.drain(true);
      return await this.summarise(summaries, outputs, finished && !this.options.signal?.aborted);
    } catch (error) {
      for (const output of outputs) await output.close(false);
      throw error;
    }
  }

  private async convert(
    cluster: InputCluster,
    outputs: readonly Output[],
    onProgress: (share: number) => void,
  ): Promise<{ summary: ClusterSummary; finished: boolean }> {
    const { presentation } = this;
    const facts = newClusterFacts(cluster.name);
    const telemetry = new Telemetry(
      outputs.map((output) => output.encoder(presentation)),
      presentation,
    );
    const collector = new SummaryCollector((id) => presentation.id(id));
    let [foundBytes, readBytes, finished] = [0, 0, true];
    const settings: ReadSettings = {
      ...this.settings,
      onBytesFound: (bytes) => (foundBytes = bytes),
      onBytesRead: (bytes) => onProgress(foundBytes > 0 ? Math.min(1, (readBytes += bytes) / foundBytes) : 0),
    };
    try {
      for await (const findings of analyze(cluster, settings, facts)) {
        for (const finding of findings) {
          telemetry.add(finding);
          collector.add(finding);
        }
        for (const output of outputs) await output.drain(false);
        if (!(finished = !this.mustStop(outputs))) break;
      }
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.problems.add({ severity: 'failure', file: cluster.paths[0] ?? cluster.name, cause: error.message });
    }
    telemetry.flush();
    for (const output of outputs) await output.drain(false);
    this.overflowed += telemetry.metrics.overflowed;
    return { summary: collector.finish(facts), finished };
  }

  private mustStop(outputs: readonly Output[]): boolean {
    if (outputs.every(({ failed }) => failed)) this.failedAtMs ??= performance.now();
    return (
      this.options.signal?.aborted === true || performance.now() - (this.failedAtMs ?? Infinity) > COUNTING_GRACE_MS
    );
  }

  private async summarise(clusters: ClusterSummary[], outputs: readonly Output[], finished: boolean): Promise<Summary> {
    const notes: string[] = [];
    const timeShiftSeconds = this.presentation.shiftUs / SECOND_US;
    if (!finished) notes.push('The run stopped early. Whatever had not been read yet is in none of these counts.');
    if (timeShiftSeconds !== 0)
      notes.push(
        `Exported times are shifted by ${timeShiftSeconds} s (retrospan.time_shift). Times here are the log's own.`,
      );
    if (this.overflowed > 0) {
      notes.push(
        `A metric has over ${counted(MAX_SERIES, 'series', 'series')}, so ${counted(this.overflowed, 'measurement')} went into its overflow series (otel.metric.overflow).`,
      );
    }
    // A run that found nothing must not replace an earlier run's files with empty ones.
    const complete = finished && clusters.some(({ programs }) => programs.length > 0);
    const delivery = await Promise.all(outputs.map((output) => output.close(complete)));
    return {
      verdict: overallVerdict(clusters),
      clusters,
      alreadyDelivered: 0,
      ...this.problems.totals,
      delivery,
      finished,
      timeShiftSeconds,
      notes,
      links: [],
    };
  }
}
