import type { FileName } from '../../model/input.js';
import type { Problem } from '../../model/problem.js';
import type { Source } from '../../model/source.js';
import type { InputCounts } from '../../model/summary.js';
import type { PackedRecords } from '../order/packed-records.js';

/** Read this cluster, after those that were asked for before it. */
export interface Job {
  name: string;
  recipe: unknown;
  year: number | undefined;
  timezone: string | undefined;
  keepText: boolean;
}

/** `taken`: there is room for REPORTS_PER_RECEIPT more reports. */
export type Order = Job | 'taken' | 'stop';

/** What the reading thread has come to know since its last report. */
export interface Report {
  records: PackedRecords;
  newSources: Source[];
  /** The first and last time of every source, in turn. */
  sourceTimesUs: number[];
  newStreams: { source: number; file: FileName; fileNumber: number }[];
  problems: Problem[];
  bytesFound: number | undefined;
  bytesRead: number;
  /** On a cluster's last report. */
  end: { input: InputCounts; assumptions: string[]; failure: string | undefined } | undefined;
}

/** How far the reading thread may run ahead. */
export const MAX_REPORTS_AHEAD = 12;
/** Waking the other thread costs more than a report is worth. */
export const REPORTS_PER_RECEIPT = 4;
