import { hasOperation, type LogRecord } from '../model/record.js';
import type { Source, Stream } from '../model/source.js';
import type { Micros } from '../model/time.js';
import { inNearestYear, inYear, inYearBefore, yearOf } from './clock/calendar.js';
import { Clock } from './clock/clock.js';
import type { Zone } from './clock/zone.js';
import type { Draft } from './draft.js';
import { ProgramNamer } from './programs.js';

/** The first lines wait for later ones to tell their zone and program, and much longer for their year. */
const LOOKAHEAD_DRAFTS = 2_000;
const MAX_DRAFTS_AWAITING_YEAR = 200_000;
/** Past this many writers in one log, the rest are told apart by program only. */
const MAX_SOURCES = 10_000;

export interface SettlerOptions {
  cluster: string;
  year: number | undefined;
  zone: Zone | undefined;
  /** Settle each record at once, as a live log needs. */
  immediate: boolean;
  /** For a log with no year: a time from the cluster's other logs, and when this one was last written. */
  yearHints(): { otherLogsUs: Micros | undefined; modifiedUs: Micros | undefined };
  onSource(source: Source): void;
  onRecord(record: LogRecord): void;
  onAssumption(assumption: string): void;
}

/** Gives one log's drafts their Unix time and their stream. */
export class Settler {
  private readonly clock: Clock;
  private readonly programs = new ProgramNamer();
  private readonly streams = new Map<string, Stream>();
  private held: Draft[] | undefined = [];
  private sawYear = false;
  private latest: { key: string; stream: Stream } | undefined;

  constructor(private readonly options: SettlerOptions) {
    this.clock = new Clock(options.zone, (assumption) => options.onAssumption(assumption));
  }

  /** Whether its records still wait for a year. */
  get lacksYear(): boolean {
    return !this.sawYear && this.held !== undefined && this.held.length > 0;
  }

  add(draft: Draft): void {
    if (!this.held) return this.settle(draft);
    this.held.push(draft);
    this.sawYear ||= draft.stamp.hasYear || draft.wrapperStamp?.hasYear === true;
    const enough = this.sawYear ? LOOKAHEAD_DRAFTS : MAX_DRAFTS_AWAITING_YEAR;
    if (this.options.immediate || this.held.length >= enough) this.release();
  }

  /** Stops waiting for later lines. */
  release(): void {
    const held = this.held;
    if (!held || held.length === 0) return;
    this.held = undefined;
    if (!this.sawYear) this.assumeYear(held);
    // Backwards, so that the first lines get the nearest evidence.
    for (const draft of held.toReversed()) {
      this.clock.learn(draft);
      this.programs.learn(draft);
    }
    for (const draft of held) this.settle(draft);
  }

  private assumeYear(held: readonly Draft[]): void {
    const { year, immediate } = this.options;
    const { otherLogsUs, modifiedUs } = this.options.yearHints();
    const lastUs = held.at(-1)!.stamp.wallUs;
    let referenceUs: Micros;
    let basis: string;
    if (year !== undefined) {
      const firstUs = inYear(held[0]!.stamp.wallUs, year);
      referenceUs = held.reduce((nearUs, { stamp }) => inNearestYear(stamp.wallUs, nearUs), firstUs);
      basis = 'from --year';
    } else if (otherLogsUs !== undefined) {
      referenceUs = inNearestYear(lastUs, otherLogsUs);
      basis = 'going by the other logs (change with --year)';
    } else {
      referenceUs = inYearBefore(lastUs, modifiedUs ?? Date.now() * 1000);
      basis = `going by ${modifiedUs === undefined || immediate ? 'today' : 'the file'}'s date (change with --year)`;
    }
    this.clock.referenceUs = referenceUs;
    this.options.onAssumption(`lines without a year are from ${year ?? yearOf(referenceUs)}, ${basis}`);
  }

  private settle(draft: Draft): void {
    const correctionUs = this.clock.correctionUs(draft);
    const { record } = draft;
    if (!record) return;
    const stream = this.streamOf(draft, this.programs.name(draft));
    record.stream = stream;
    record.atUs += correctionUs;
    if (hasOperation(record)) {
      record.operation.stream = stream;
      record.operation.startUs += correctionUs;
    }
    const { source } = stream;
    if (record.atUs < source.firstUs) source.firstUs = record.atUs;
    if (record.atUs > source.lastUs) source.lastUs = record.atUs;
    this.options.onRecord(record);
  }

  private streamOf({ origin, file }: Draft, program: string): Stream {
    const latest = this.latest;
    if (latest?.key === origin.key && latest.stream.file === file && latest.stream.source.program === program) {
      return latest.stream;
    }
    let key = `${program}\n${origin.key}`;
    if (this.streams.size >= MAX_SOURCES && !this.streams.has(key)) key = program;
    let stream = this.streams.get(key);
    if (stream?.file !== file) {
      const { cluster } = this.options;
      const source = stream?.source ?? { cluster, program, origin, id: '', firstUs: Infinity, lastUs: -Infinity };
      if (!stream) this.options.onSource(source);
      this.streams.set(key, (stream = { source, file }));
    }
    this.latest = { key: origin.key, stream };
    return stream;
  }
}
