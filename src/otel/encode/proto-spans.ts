// Field numbers are those of opentelemetry/proto/trace/v1.
import type { SpanRef } from '../../model/id.js';
import type { Stream } from '../../model/source.js';
import { memoized } from '../../model/text.js';
import { SECOND_NS } from '../../model/time.js';
import { ATTRIBUTE } from '../names.js';
import type { SpanHead, SpanWriter } from '../span-writer.js';
import { ProtoBuffer, bytesTag, fixed64Tag, protoBytes, varintTag } from './proto-buffer.js';
import { ANY_VALUE, FIRST_FIELD, KEY_VALUE, writeAnyValue, writeAttributes } from './proto-common.js';
import type { RequestBuilder, Run } from './request.js';

const SCOPE_SPANS = bytesTag(2);
const SPAN = {
  traceId: bytesTag(1),
  spanId: bytesTag(2),
  parentSpanId: bytesTag(4),
  name: bytesTag(5),
  kind: varintTag(6),
  start: fixed64Tag(7),
  end: fixed64Tag(8),
  attributes: bytesTag(9),
  links: bytesTag(13),
  status: bytesTag(15),
};
const LINK = { traceId: bytesTag(1), spanId: bytesTag(2), attributes: bytesTag(4) };
const STATUS = { message: bytesTag(2), code: varintTag(3) };
const [KIND_INTERNAL, KIND_SERVER, STATUS_ERROR] = [1, 2, 2];
/** Nearly every span is between 128 bytes and 16 KiB. */
const SPAN_LENGTH_BYTES = 2;

const nameBytes = memoized((name) => protoBytes((out) => out.string(SPAN.name, name)));
/** The encoded forms of one attribute. */
class Encodings {
  readonly key: Uint8Array;
  private readonly labels: (value: string) => Uint8Array;
  private latestValue = '';
  private latest: Uint8Array;

  constructor(name: string) {
    this.key = protoBytes((out) => out.string(KEY_VALUE.key, name));
    this.labels = memoized((value) => protoBytes((out) => writeAttributes(out, SPAN.attributes, { [name]: value })));
    this.latest = this.labels('');
  }

  label(value: string): Uint8Array {
    if (value !== this.latestValue) this.latest = this.labels((this.latestValue = value));
    return this.latest;
  }
}

const encodingsOf = memoized((name) => new Encodings(name));
const reasonBytes = memoized((reason) =>
  protoBytes((out) => writeAttributes(out, LINK.attributes, { [ATTRIBUTE.linkReason]: reason })),
);

export class ProtoSpanWriter implements SpanWriter {
  private run!: Run;
  private out = new ProtoBuffer();
  private opened = 0;

  constructor(
    private readonly requests: RequestBuilder,
    private readonly runOf: (stream: Stream) => Run,
  ) {}

  begin(head: SpanHead): void {
    this.run = this.runOf(head.stream);
    const out = (this.out = this.run.buffer);
    out.reserve(0);
    this.opened = out.open(SCOPE_SPANS, SPAN_LENGTH_BYTES);
    out.traceId(SPAN.traceId, head.traceId);
    out.spanId(SPAN.spanId, head.id, head.part);
    if (head.parentId) out.spanId(SPAN.parentSpanId, head.parentId, head.parentPart);
    out.raw(nameBytes(head.name));
    out.byte(SPAN.kind);
    out.byte(head.isServer ? KIND_SERVER : KIND_INTERNAL);
    out.time(SPAN.start, head.anchorUs, head.offsetNs);
    out.time(SPAN.end, head.anchorUs, head.offsetNs + head.durationNs);
  }

  label(name: string, value: string | undefined): void {
    if (value !== undefined) this.out.raw(encodingsOf(name).label(value));
  }

  text(name: string, value: string | undefined): void {
    if (value === undefined) return;
    const { out } = this;
    const attribute = this.openAttribute(name);
    const opened = out.open(KEY_VALUE.value);
    out.string(ANY_VALUE.string, value);
    out.close(opened);
    out.close(attribute);
  }

  integer(name: string, value: number | undefined): void {
    if (value !== undefined) this.attribute(name, value);
  }

  seconds(name: string, durationNs: number | undefined): void {
    if (durationNs === undefined) return;
    const { out } = this;
    const attribute = this.openAttribute(name);
    const value = out.open(KEY_VALUE.value);
    out.byte(ANY_VALUE.double);
    out.double(durationNs / SECOND_NS);
    out.close(value);
    out.close(attribute);
  }

  flag(name: string, value: boolean | undefined): void {
    if (value !== undefined) this.attribute(name, value);
  }

  list(name: string, values: readonly number[] | readonly string[]): void {
    const { out } = this;
    const attribute = this.openAttribute(name);
    const value = out.open(KEY_VALUE.value);
    const array = out.open(ANY_VALUE.array);
    for (let i = 0; i < values.length; i++) writeAnyValue(out, FIRST_FIELD, values[i]!);
    out.close(array);
    out.close(value);
    out.close(attribute);
  }

  link({ traceId, id, part }: SpanRef, reason: string): void {
    const { out } = this;
    out.reserve(0);
    const link = out.open(SPAN.links);
    out.traceId(LINK.traceId, traceId);
    out.spanId(LINK.spanId, id, part);
    out.raw(reasonBytes(reason));
    out.close(link);
  }

  end(error: string | undefined): void {
    const { out } = this;
    if (error !== undefined) {
      const status = out.open(SPAN.status);
      out.string(STATUS.message, error);
      out.byte(STATUS.code);
      out.byte(STATUS_ERROR);
      out.close(status);
    }
    out.close(this.opened, SPAN_LENGTH_BYTES);
    this.requests.added(this.run);
  }

  private openAttribute(name: string): number {
    const opened = this.out.open(SPAN.attributes);
    this.out.raw(encodingsOf(name).key);
    return opened;
  }

  private attribute(name: string, value: string | number | boolean): void {
    const opened = this.openAttribute(name);
    writeAnyValue(this.out, KEY_VALUE.value, value);
    this.out.close(opened);
  }
}
