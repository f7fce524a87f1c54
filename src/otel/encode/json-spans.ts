import { valueAt, type Fields } from '../../model/fields.js';
import { spanIdHex, traceIdHex, type Id, type SpanRef } from '../../model/id.js';
import type { Stream } from '../../model/source.js';
import { detached, interned, memoized } from '../../model/text.js';
import { SECOND_NS } from '../../model/time.js';
import { ATTRIBUTE } from '../names.js';
import type { SpanHead, SpanWriter } from '../span-writer.js';
import { jsonAttribute, jsonAttributes, jsonString, jsonTime, jsonValue } from './json-common.js';
import type { RequestBuilder, Run } from './request.js';

const [KIND_INTERNAL, KIND_SERVER, STATUS_ERROR] = [1, 2, 2];

const labelText = memoized((name) => memoized((value) => interned(jsonAttribute(name, jsonValue(value)))));
const nameText = memoized((name) => interned(jsonString(name)));
const reasonText = memoized((reason) => interned(jsonAttributes({ [ATTRIBUTE.linkReason]: reason })));

const jsonList = (values: readonly (number | string)[]): string =>
  `{"arrayValue":{"values":[${values.map(jsonValue).join(',')}]}}`;

export class JsonSpanWriter implements SpanWriter<string> {
  private run!: Run;
  private traceId: Id | undefined;
  private traceHex = '';
  private span = '';
  private separator = '';
  private links = '';

  constructor(
    private readonly requests: RequestBuilder,
    private readonly runOf: (stream: Stream) => Run,
  ) {}

  key(name: string): string {
    return name;
  }

  begin(head: SpanHead): void {
    const { anchorUs, offsetNs } = head;
    const parent = head.parentId ? `"parentSpanId":"${spanIdHex(head.parentId, head.parentPart)}",` : '';
    if (head.traceId !== this.traceId) this.traceHex = detached(traceIdHex((this.traceId = head.traceId)));
    this.run = this.runOf(head.stream);
    this.separator = this.links = '';
    this.span =
      `{"traceId":"${this.traceHex}","spanId":"${spanIdHex(head.id, head.part)}",${parent}` +
      `"name":${nameText(head.name)},"kind":${head.isServer ? KIND_SERVER : KIND_INTERNAL},` +
      `"startTimeUnixNano":${jsonTime(anchorUs, offsetNs)},` +
      `"endTimeUnixNano":${jsonTime(anchorUs, offsetNs + head.durationNs)},"attributes":[`;
  }

  label(name: string, value: string | undefined): void {
    if (value !== undefined) this.add(labelText(name)(value));
  }

  text(name: string, value: string | undefined): void {
    if (value !== undefined) this.add(jsonAttribute(name, jsonValue(value)));
  }

  field(name: string, fields: Fields, index: number): void {
    this.text(name, valueAt(fields, index));
  }

  integer(name: string, value: number | undefined): void {
    if (value !== undefined) this.add(jsonAttribute(name, jsonValue(value)));
  }

  seconds(name: string, durationNs: number | undefined): void {
    if (durationNs !== undefined) this.add(jsonAttribute(name, `{"doubleValue":${durationNs / SECOND_NS}}`));
  }

  flag(name: string, value: boolean | undefined): void {
    if (value !== undefined) this.add(jsonAttribute(name, jsonValue(value)));
  }

  integers(name: string, values: readonly number[]): void {
    this.add(jsonAttribute(name, jsonList(values)));
  }

  texts(name: string, values: readonly string[]): void {
    this.add(jsonAttribute(name, jsonList(values)));
  }

  link({ traceId, id, part }: SpanRef, reason: string): void {
    const attributes = reasonText(reason);
    this.links += `${this.links && ','}{"traceId":"${traceIdHex(traceId)}","spanId":"${spanIdHex(id, part)}",${attributes}}`;
  }

  end(error: string | undefined): void {
    const status = error === undefined ? '{}' : `{"message":${jsonString(error)},"code":${STATUS_ERROR}}`;
    this.run.buffer.utf8(`${this.span}]${this.links && `,"links":[${this.links}]`},"status":${status}},`);
    this.requests.added(this.run);
  }

  private add(attribute: string): void {
    this.span += this.separator + attribute;
    this.separator = ',';
  }
}
