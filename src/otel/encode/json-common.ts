import { SCOPE_NAME } from '../names.js';
import type { Syntax } from './request.js';

/** Half a surrogate pair, left by cutting text, is valid in JavaScript's JSON but not in a backend's. */
const LONE_SURROGATE = /\p{Cs}/gu;
const PLAIN_ASCII = /^[ !#-[\]-~]*$/;

export const needsEscaping = (text: string): boolean => !PLAIN_ASCII.test(text);

export const jsonString = (text: string): string =>
  needsEscaping(text) ? JSON.stringify(text.replace(LONE_SURROGATE, '\ufffd')) : `"${text}"`;

export function jsonValue(value: string | number | boolean): string {
  if (typeof value === 'string') return `{"stringValue":${jsonString(value)}}`;
  if (typeof value === 'boolean') return `{"boolValue":${value}}`;
  return Number.isInteger(value) ? `{"intValue":"${value}"}` : `{"doubleValue":${value}}`;
}

export const jsonOpening = (name: string): string => `{"key":${jsonString(name)},"value":`;

export const jsonAttribute = (name: string, value: string | number | boolean): string =>
  `${jsonOpening(name)}${jsonValue(value)}}`;

export function jsonAttributes(attributes: Record<string, string | number | boolean>): string {
  const pairs = Object.entries(attributes).map(([name, value]) => jsonAttribute(name, value));
  return `"attributes":[${pairs.join(',')}]`;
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
