import { join } from 'node:path';
import { jsonLines } from './retrospan.js';

type KeyValues = { key: string; value: Record<string, unknown> }[];

interface OtlpSpan {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  name: string;
  startTimeUnixNano: string;
  endTimeUnixNano: string;
  attributes?: KeyValues;
}

export interface OtlpTraces {
  resourceSpans: { resource: { attributes: KeyValues }; scopeSpans: { spans: OtlpSpan[] }[] }[];
}

interface OtlpPoints {
  dataPoints: {
    attributes: KeyValues;
    timeUnixNano: string;
    count?: string;
    sum?: number;
    asInt?: string;
    asDouble?: number;
  }[];
}

interface OtlpMetrics {
  resourceMetrics: {
    resource: { attributes: KeyValues };
    scopeMetrics: { metrics: { name: string; histogram?: OtlpPoints; sum?: OtlpPoints }[] }[];
  }[];
}

/** What must survive the way to a backend. Times are in nanoseconds. */
export interface Span {
  traceId: string;
  spanId: string;
  parentSpanId: string;
  name: string;
  service: string;
  kind: string;
  start: bigint;
  end: bigint;
}

export interface Point {
  metric: string;
  /** The resource's attributes and the point's own. */
  labels: Record<string, string>;
  timeMs: number;
  /** A histogram's count, or a counter's value. */
  count: number;
  sum: number;
}

function asStrings(attributes: KeyValues = []): Record<string, string> {
  return Object.fromEntries(attributes.map(({ key, value }) => [key, String(Object.values(value)[0])]));
}

/** Sorted by id. */
export function spansOf(requests: OtlpTraces[]): Span[] {
  const spans = requests
    .flatMap((request) => request.resourceSpans)
    .flatMap(({ resource, scopeSpans }) =>
      scopeSpans
        .flatMap((scope) => scope.spans)
        .map((span) => ({
          traceId: span.traceId,
          spanId: span.spanId,
          parentSpanId: span.parentSpanId ?? '',
          name: span.name,
          service: asStrings(resource.attributes)['service.name'] ?? '',
          kind: asStrings(span.attributes)['retrospan.kind'] ?? '',
          start: BigInt(span.startTimeUnixNano),
          end: BigInt(span.endTimeUnixNano),
        })),
    );
  return spans.sort((a, b) => (a.traceId + a.spanId < b.traceId + b.spanId ? -1 : 1));
}

export function spansInFolder(folder: string): Span[] {
  return spansOf(jsonLines<OtlpTraces>(join(folder, 'traces.jsonl')));
}

/** Oldest first. */
export function pointsInFolder(folder: string): Point[] {
  const points = jsonLines<OtlpMetrics>(join(folder, 'metrics.jsonl'))
    .flatMap((request) => request.resourceMetrics)
    .flatMap(({ resource, scopeMetrics }) =>
      scopeMetrics
        .flatMap((scope) => scope.metrics)
        .flatMap(({ name, histogram, sum }) =>
          ((histogram ?? sum)?.dataPoints ?? []).map((point) => ({
            metric: name,
            labels: { ...asStrings(resource.attributes), ...asStrings(point.attributes) },
            timeMs: Number(BigInt(point.timeUnixNano) / 1_000_000n),
            count: Number(point.count ?? point.asInt ?? point.asDouble ?? 0),
            sum: point.sum ?? 0,
          })),
        ),
    );
  return points.sort((a, b) => a.timeMs - b.timeMs);
}

/** A metric's value at a time, over all its series. */
export function totalOf(points: Point[], metric: string, field: 'count' | 'sum', untilMs = Infinity): number {
  const upToThen = points.filter((point) => point.metric === metric && point.timeMs <= untilMs);
  const latest = new Map(upToThen.map((point) => [JSON.stringify(point.labels), point[field]]));
  return [...latest.values()].reduce((total, value) => total + value, 0);
}
