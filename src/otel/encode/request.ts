import type { Payload, Signal } from '../../model/payload.js';
import type { ResourceAttributes } from '../presentation.js';
import { ProtoBuffer } from './proto-buffer.js';

/** Under the Collector's file receiver's line limit, and well under gRPC's 4 MiB. */
export const TARGET_REQUEST_BYTES = 900_000;

/** How an encoding wraps encoded items. */
export interface Syntax {
  /** What follows each item, and is dropped after the last. */
  readonly separator: Uint8Array;
  resource(attributes: ResourceAttributes): Uint8Array;
  resourceItems(resource: Uint8Array, items: Uint8Array[], signal: Signal): Uint8Array[];
  request(resources: Uint8Array[], signal: Signal): Uint8Array[];
}

/** Encoded items, one after another, that share a resource and, if they are metric points, a metric. */
export class Run {
  readonly buffer = new ProtoBuffer(4_096);
  /** Where each item ends. */
  ends: number[] = [];

  constructor(
    readonly resource: Uint8Array,
    readonly wrap: (items: Uint8Array) => Uint8Array[] = (items) => [items],
  ) {}
}

interface Slice {
  run: Run;
  bytes: Uint8Array;
  /** Where each item starts, then where the last ends. */
  edges: readonly number[];
}

function join(pieces: Uint8Array[][], separator: Uint8Array): Uint8Array[] {
  return pieces.flatMap((piece, index) => (index > 0 ? [separator, ...piece] : piece));
}

function payloadOf(signal: Signal, syntax: Syntax, slices: readonly Slice[]): Payload {
  const { separator } = syntax;
  const itemsOf = ({ bytes, edges }: Slice): Uint8Array => bytes.subarray(edges[0], edges.at(-1)! - separator.length);
  const byResource = new Map<Uint8Array, Uint8Array[][]>();
  for (const slice of slices) {
    const { resource } = slice.run;
    byResource.set(resource, [...(byResource.get(resource) ?? []), slice.run.wrap(itemsOf(slice))]);
  }
  const resources = [...byResource].map(([resource, items]) =>
    syntax.resourceItems(resource, join(items, separator), signal),
  );
  const items = slices.reduce((sum, { edges }) => sum + edges.length - 1, 0);
  return {
    signal,
    items,
    body: Buffer.concat(syntax.request(join(resources, separator), signal)),
    split() {
      if (items < 2) return undefined;
      const [{ edges, ...only }] = slices as [Slice];
      const middle = slices.length > 1 ? slices.length >>> 1 : items >>> 1;
      const halves =
        slices.length > 1
          ? [slices.slice(0, middle), slices.slice(middle)]
          : [[{ ...only, edges: edges.slice(0, middle + 1) }], [{ ...only, edges: edges.slice(middle) }]];
      return [payloadOf(signal, syntax, halves[0]!), payloadOf(signal, syntax, halves[1]!)];
    },
  };
}

/** Collects encoded items into requests of a sendable size. */
export class RequestBuilder {
  private runs: Run[] = [];
  private bytes = 0;

  constructor(
    private readonly signal: Signal,
    readonly syntax: Syntax,
    private readonly onPayload: (payload: Payload) => void,
  ) {}

  /** Counts the item that was just written to the run's buffer. */
  added(run: Run): void {
    const { ends, buffer } = run;
    if (ends.length === 0) {
      this.runs.push(run);
      this.bytes += run.resource.length;
    }
    this.bytes += buffer.length - (ends.length > 0 ? ends[ends.length - 1]! : 0);
    ends.push(buffer.length);
    if (this.bytes >= TARGET_REQUEST_BYTES) this.flush();
  }

  flush(): void {
    if (this.runs.length === 0) return;
    const slices = this.runs.map((run) => {
      const slice = { run, bytes: Buffer.from(run.buffer.written()), edges: [0].concat(run.ends) };
      run.buffer.length = 0;
      run.ends = [];
      return slice;
    });
    this.runs = [];
    this.bytes = 0;
    this.onPayload(payloadOf(this.signal, this.syntax, slices));
  }
}
