// Version 1 of the state folder's JSON, field by field. Every later release must read it, so no name here may change
// and a new field must be optional. When a type of the program changes, map it to this shape with `mapped`.
import type { EtcdEvent } from '../../diagnose/diagnosis.js';
import type { SlowRequest } from '../../diagnose/victim.js';
import type { Activity, ActivityFacts } from '../../model/finding.js';
import { traceIdHex, type Id, type SpanRef } from '../../model/id.js';
import type { FileName } from '../../model/input.js';
import type { Origin } from '../../model/line.js';
import type { Link } from '../../model/operation.js';
import type { Milestone, MilestoneEvent } from '../../model/record.js';
import type { Source, Stream } from '../../model/source.js';
import type { Exemplar, SeriesState } from '../../otel/series.js';
import type { SettlerState } from '../../parse/settler.js';
import type { AnalyzerState } from '../../pipeline/analyzer.js';
import type { AfterStartState } from '../../reconstruct/lifecycle/after-start.js';
import type { Mark } from '../../reconstruct/lifecycle/between.js';
import type { BootState } from '../../reconstruct/lifecycle/boot.js';
import type { EtcdActivitiesState } from '../../reconstruct/lifecycle/etcd-activities.js';
import type { LifecycleState } from '../../reconstruct/lifecycle/lifecycle.js';
import type { RunState } from '../../reconstruct/lifecycle/runs.js';
import type { ClusterState } from '../engine/cluster.js';
import type { LogState } from '../engine/log.js';
import type { FileState } from '../files/followed-file.js';
import type { FollowerState } from '../files/follower.js';
import type { Batch } from '../receive/batches.js';
import type { SpoolState, SpooledRequest } from '../receive/spool-reader.js';
import {
  Malformed,
  byKey,
  flag,
  lazy,
  list,
  mapped,
  number,
  optional,
  shared,
  struct,
  text,
  word,
  type Codec,
  type FieldCodecs,
} from './codec.js';

export interface Checkpoint {
  /** Counts the checkpoints that brought requests. The outbox's files of a later one were never committed. */
  generation: number;
  /** Whether the outbox's requests were made with `--redact`. */
  redacted: boolean | undefined;
  clusters: ClusterState[];
  /** Exactly one of these two is set. */
  follow: FollowerState | undefined;
  receive: SpoolState | undefined;
}

/** What the rest of a checkpoint refers to by index. */
export interface Tables {
  files: unknown[];
  sources: unknown[];
}

const maybeText = optional(text);
const maybeNumber = optional(number);
const maybeFlag = optional(flag);

const id = mapped<Id, string>(text, traceIdHex, (hex) => {
  if (!/^[0-9a-f]{32}$/.test(hex)) throw new Malformed(' is not an id');
  const wordAt = (at: number): number => parseInt(hex.slice(at, at + 8), 16) | 0;
  return { a: wordAt(0), b: wordAt(8), c: wordAt(16), d: wordAt(24) };
});
const spanRef: FieldCodecs<SpanRef> = { traceId: id, id, part: number };

const origin = struct<Origin>({
  key: text,
  program: maybeText,
  node: maybeText,
  namespace: maybeText,
  pod: maybeText,
  container: maybeText,
});

const series = struct<SeriesState>({
  metric: text,
  sourceId: text,
  labelValues: optional(list(maybeText)),
  startUs: number,
  atUs: number,
  unwritten: flag,
  count: number,
  sumNs: number,
  bucketCounts: list(number),
  exemplar: optional(struct<Exemplar>({ ...spanRef, atUs: number, seconds: number })),
});

/** Those that a start, and the story after it, can have. */
const activityFacts = struct<
  Pick<ActivityFacts, 'incomplete' | 'inferred' | 'version' | 'subject' | 'landmark' | 'count'>
>({
  incomplete: maybeFlag,
  inferred: maybeFlag,
  version: maybeText,
  subject: maybeText,
  landmark: optional(word<NonNullable<ActivityFacts['landmark']>>()),
  count: maybeNumber,
});

function lifecycleCodec(source: Codec<Source>, stream: Codec<Stream>): Codec<LifecycleState> {
  const markFields: FieldCodecs<Mark> = { atUs: number, resolutionUs: number, line: number, stream };
  const mark = struct<Mark>(markFields);
  const milestone = mapped<Milestone, Omit<Milestone, 'kind'>>(
    struct({
      ...markFields,
      id,
      unique: flag,
      event: word<MilestoneEvent>(),
      subject: maybeText,
      detail: maybeText,
      tookNs: maybeNumber,
    }),
    (value) => value,
    (stored) => ({ kind: 'milestone', ...stored }),
  );
  const markOrMilestone: Codec<Mark | Milestone> = {
    write: (value) => ('event' in value ? milestone.write(value) : mark.write(value)),
    read: (json) => (json instanceof Object && 'event' in json ? milestone : mark).read(json),
  };
  const activity: Codec<Activity> = mapped<Activity, Omit<Activity, 'type'>>(
    struct({
      kind: word<Activity['kind']>(),
      name: text,
      id,
      traceId: id,
      stream,
      lines: list(number),
      startUs: number,
      startRemainderNs: number,
      durationNs: number,
      timing: optional(word<NonNullable<Activity['timing']>>()),
      error: maybeText,
      facts: activityFacts,
      children: list(lazy(() => activity)),
      links: list(struct<Link>({ ...spanRef, reason: word() })),
    }),
    (value) => value,
    (stored) => ({ type: 'activity', ...stored }),
  );
  const boot = struct<BootState>({
    first: mark,
    banner: milestone,
    phases: list(activity),
    seen: list(milestone),
    waits: list(struct({ subject: text, begun: optional(milestone) })),
    lastClose: mark,
    lastClosedBy: optional(word<MilestoneEvent>()),
    lastProgress: mark,
    version: maybeText,
  });
  const run = struct<RunState>({
    boot: optional(boot),
    shutdown: optional(struct({ first: milestone, last: mark, ended: flag })),
    lastLine: optional(mark),
    preamble: optional(struct({ first: mark, before: optional(mark) })),
  });
  const afterStart = struct<AfterStartState>({
    boot: activity,
    children: list(activity),
    seen: list(text),
    lastLandmark: mark,
    lastLine: mark,
    partsTold: number,
  });
  return struct<LifecycleState>({
    finishedBoots: list(activity),
    programs: list(
      struct({
        source,
        run,
        etcd: optional(struct<EtcdActivitiesState>({ opened: list(milestone), lastHeartbeatUs: number })),
        webhookOutages: list(struct({ first: milestone, last: milestone, count: number, errorsDue: number })),
        afterStart: optional(afterStart),
        whileStarting: list(markOrMilestone),
      }),
    ),
  });
}

function analyzerCodec(source: Codec<Source>, stream: Codec<Stream>): Codec<AnalyzerState> {
  const stretch = { startUs: number, endUs: number };
  const slowRequest = struct<SlowRequest>({
    ...spanRef,
    ...stretch,
    stream,
    line: number,
    name: text,
    client: maybeText,
    durationNs: number,
    side: word(),
    access: word(),
    symptom: word(),
    culprit: maybeText,
    shown: flag,
    lost: flag,
    etcdNs: number,
    raftWaitNs: number,
    scanNs: number,
  });
  const lockRequest = struct({ ...stretch, id, traceId: id, stream, line: number, action: text });
  return struct<AnalyzerState>({
    lifecycle: lifecycleCodec(source, stream),
    stalls: struct({
      episodes: list(struct({ ...stretch, reachUs: number, requests: list(slowRequest) })),
      etcdEvents: list(struct<EtcdEvent>({ ...stretch, kind: word(), stream, line: number })),
      etcdLogsWrites: flag,
    }),
    leaseRenewals: list(
      struct({ lock: text, address: maybeText, client: maybeText, requests: list(lockRequest), onlyLooked: maybeFlag }),
    ),
  });
}

/** Writing fills the tables, and reading looks things up in them. */
export function checkpointCodec(tables: Tables): Codec<Checkpoint> {
  const file = shared(tables.files, struct<FileName>({ name: text, path: text, label: text }));
  const source = shared(
    tables.sources,
    struct<Source>({ cluster: text, program: text, origin, id: text, firstUs: number, lastUs: number }),
  );
  const stream = struct<Stream>({ source, file });
  const log = struct<LogState>({
    cluster: text,
    settler: struct<SettlerState>({
      sources: list(source),
      referenceUs: maybeNumber,
      previousUs: maybeNumber,
      zoneOffsetsUs: byKey(number),
      programs: byKey(text),
    }),
    minorVersions: byKey(number),
    doneKeys: list(text),
  });
  const followedFile = struct<FileState>({
    name: file,
    inode: text,
    head: struct({ offsetBytes: number, lengthBytes: number, hash: text }),
    offsetBytes: number,
    line: number,
    awaitsLineBreak: flag,
    hasUnread: flag,
    finishedAs: maybeText,
    passedOver: flag,
  });
  return struct<Checkpoint>({
    generation: number,
    redacted: maybeFlag,
    clusters: list(
      struct<ClusterState>({
        name: text,
        sources: list(source),
        analyzer: analyzerCodec(source, stream),
        series: list(series),
      }),
    ),
    follow: optional(
      struct<FollowerState>({
        inputs: list(text),
        logs: list(struct({ input: text, logPath: text, log, files: list(followedFile) })),
      }),
    ),
    receive: optional(
      struct<SpoolState>({
        offsetBytes: number,
        digests: list(text),
        logs: list(struct({ key: text, log, file, line: number })),
      }),
    ),
  });
}

const spooledRequest = struct<SpooledRequest>({
  digest: text,
  batches: list(
    struct<Batch>({
      cluster: maybeText,
      origin,
      fileName: text,
      firstLine: maybeNumber,
      lines: list(struct({ text, timeUs: maybeNumber })),
    }),
  ),
});

/** One line of the spool. */
export function formatSpooledRequest(request: SpooledRequest): string {
  return JSON.stringify(spooledRequest.write(request));
}

/** Undefined for a damaged line. */
export function parseSpooledRequest(line: string): SpooledRequest | undefined {
  try {
    return spooledRequest.read(JSON.parse(line));
  } catch {
    return undefined;
  }
}
