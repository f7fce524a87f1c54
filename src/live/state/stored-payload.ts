import { ProtobufMessage } from '../../export/protobuf.js';
import type { Encoding, Payload, Signal } from '../../model/payload.js';

/** The fields that lead from a request down to its spans or points: at each level, their numbers and JSON names. */
const LEVELS: Record<Signal, readonly Readonly<Record<number, string>>[]> = {
  traces: [{ 1: 'resourceSpans' }, { 2: 'scopeSpans' }, { 2: 'spans' }],
  metrics: [
    { 1: 'resourceMetrics' },
    { 2: 'scopeMetrics' },
    { 2: 'metrics' },
    { 7: 'sum', 9: 'histogram' },
    { 1: 'dataPoints' },
  ],
};

type Levels = (typeof LEVELS)[Signal];
/** Asked once for each item, in order. */
type Keeps = () => boolean;

/** A request that is known only by its bytes, and can still be halved for a backend that finds it too large. */
export function storedPayload(signal: Signal, encoding: Encoding, body: Buffer, items: number): Payload {
  const slice = (from: number, to: number): Payload => {
    let index = -1;
    const keeps = (): boolean => ++index >= from && index < to;
    const bytes =
      encoding === 'protobuf'
        ? filterProtobuf(body, LEVELS[signal], keeps)!
        : Buffer.from(JSON.stringify(filterJson(JSON.parse(body.toString()), LEVELS[signal], keeps)));
    return storedPayload(signal, encoding, bytes, to - from);
  };
  return {
    signal,
    items,
    body,
    split: () => (items < 2 ? undefined : [slice(0, items >>> 1), slice(items >>> 1, items)]),
  };
}

/** Undefined if it is left with no item. */
function filterJson(json: unknown, [level, ...deeper]: Levels, keeps: Keeps): unknown {
  if (!level) return keeps() ? json : undefined;
  const message = json as Record<string, unknown>;
  const name = Object.values(level).find((each) => each in message)!;
  const children = [message[name]].flat().flatMap((child) => filterJson(child, deeper, keeps) ?? []);
  return children.length === 0
    ? undefined
    : { ...message, [name]: Array.isArray(message[name]) ? children : children[0] };
}

/** Above its items, a request of this program has only integer and length-delimited fields. */
function filterProtobuf(bytes: Buffer, [level, ...deeper]: Levels, keeps: Keeps): Buffer | undefined {
  if (!level) return keeps() ? bytes : undefined;
  let hasItem = false;
  const pieces = new ProtobufMessage(bytes).fields.flatMap(({ number, value }) => {
    if (typeof value === 'number') return [varint(number * 8), varint(value)];
    const kept = number in level ? filterProtobuf(value, deeper, keeps) : value;
    hasItem ||= number in level && kept !== undefined;
    return kept ? [varint(number * 8 + 2), varint(kept.length), kept] : [];
  });
  return hasItem ? Buffer.concat(pieces) : undefined;
}

function varint(value: number): Buffer {
  const bytes: number[] = [];
  for (; value >= 0x80; value = Math.floor(value / 0x80)) bytes.push((value % 0x80) | 0x80);
  return Buffer.of(...bytes, value);
}
