import { interned, memoized } from '../../model/text.js';
import type { Micros } from '../../model/time.js';
import { SCOPE_NAME } from '../names.js';
import type { Syntax } from './request.js';

/** Half a surrogate pair, left by cutting text, is valid in JavaScript's JSON but not in a backend's. */
const LONE_SURROGATE = /\p{Cs}/gu;
const NEEDS_ESCAPING = /[^ !#-[\]-~]/;

export const jsonString = (text: string): string =>
  NEEDS_ESCAPING.test(text) ? JSON.stringify(text.replace(LONE_SURROGATE, '\ufffd')) : `"${text}"`;

export function jsonValue(value: string | number | boolean): string {
  if (typeof value === 'string') return `{"stringValue":${jsonString(value)}}`;
  if (typeof value === 'boolean') return `{"boolValue":${value}}`;
  return Number.isInteger(value) ? `{"intValue":"${value}"}` : `{"doubleValue":${value}}`;
}

const attributeOpening = memoized((name) => interned(`{"key":${jsonString(name)},"value":`));

export const jsonAttribute = (name: string, value: string): string => `${attributeOpening(name)}${value}}`;

export function jsonAttributes(attributes: Record<string, string | number | boolean>): string {
  const pairs = Object.entries(attributes).map(([name, value]) => jsonAttribute(name, jsonValue(value)));
  return `"attributes":[${pairs.join(',')}]`;
}

/** Unix nanoseconds, as the decimal string that 64-bit integers are in OTLP's JSON. */
export function jsonTime(timeUs: Micros, offsetNs = 0): string {
  const wholeUs = timeUs + Math.floor(offsetNs / 1000);
  const seconds = Math.floor(wholeUs / 1e6);
  const nanos = (wholeUs - seconds * 1e6) * 1000 + (offsetNs % 1000);
  return `"${seconds}${String(1e9 + nanos).slice(1)}"`;
}

export const wrapped = (before: string, pieces: Uint8Array[], after: string): Uint8Array[] => [
  Buffer.from(before),
  ...pieces,
  Buffer.from(after),
];

export const JSON_SYNTAX: Syntax = {
  separator: Buffer.from(','),
  resource: (attributes) => Buffer.from(`{"resource":{${jsonAttributes(attributes)}}`),
  resourceItems(resource, items, signal) {
    const [scopes, list] = signal === 'traces' ? ['scopeSpans', 'spans'] : ['scopeMetrics', 'metrics'];
    return [resource, ...wrapped(`,"${scopes}":[{"scope":{"name":"${SCOPE_NAME}"},"${list}":[`, items, ']}]}')];
  },
  request: (resources, signal) =>
    wrapped(`{"${signal === 'traces' ? 'resourceSpans' : 'resourceMetrics'}":[`, resources, ']}'),
};
