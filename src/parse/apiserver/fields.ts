import { NO_FIELDS, type Fields } from '../../model/operation.js';
import { interned } from '../../model/text.js';

/**
 * Values are printed unescaped and may hold commas and colons, so a field list is split only at the keys that can
 * still follow. The first key tells which list applies.
 */
const KEY_ORDERS = [
  'accept audit-id client api-group api-version name subresource namespace protocol resource scope url user-agent verb',
  'url user-agent audit-id client accept protocol',
  'audit-id key type group resource resourceVersion resourceVersionMatch limit continue resource-version method url protocol mediaType encoder',
  'key resourceVersion resourceVersionMatch limit continue',
  'configuration webhook resource subresource operation UID',
].map((keys) => keys.split(' ').map(interned));

const ANY_KEY = /(?:^|,)([A-Za-z][\w.-]{0,63}):/g;
const MAX_FIELDS = 32;
const MAX_LAYOUTS = 64;

/** The keys that a list was seen to hold, and a pattern that takes the next such list apart in one call. */
interface Layout {
  keys: readonly string[];
  pattern: RegExp;
}

/** Latest first. Only values without a comma fit, except in `accept`, so a match cannot differ from a search. */
const layouts: Layout[] = [];

function learnLayout(fields: Fields): void {
  const keys = fields.filter((_, index) => index % 2 === 0);
  const value = (key: string): string => (key === 'accept' ? '((?:[^,]|,(?![a-z-]+:))*)' : '([^,]*)');
  const pattern = new RegExp(`^${keys.map((key) => `${key.replaceAll('.', '\\.')}:${value(key)}`).join(',')}$`);
  if (!layouts.some((layout) => layout.pattern.source === pattern.source)) layouts.push({ keys, pattern });
}

function splitInOrder(text: string, order: readonly string[]): Fields {
  const fields = [order[0]!];
  let valueAt = order[0]!.length + 1;
  for (let comma = text.indexOf(','), next = 1; comma >= 0; comma = text.indexOf(',', comma + 1)) {
    const found = order.findIndex((key, index) => index >= next && text.startsWith(`${key}:`, comma + 1));
    if (found < 0) continue;
    fields.push(text.slice(valueAt, comma), order[found]!);
    valueAt = comma + order[found]!.length + 2;
    next = found + 1;
  }
  return [...fields, text.slice(valueAt)];
}

/** For lists of unknown keys. An error's text runs to the end. */
function splitAtAnyKey(text: string): Fields {
  const fields: string[] = [];
  let valueAt = 0;
  for (const { 0: opening, 1: key = '', index } of text.matchAll(ANY_KEY)) {
    if (fields.length === 0 && index > 0) break;
    if (fields.length > 0) fields.push(text.slice(valueAt, index));
    fields.push(interned(key));
    valueAt = index + opening.length;
    if (key === 'err' || key === 'error' || fields.length > 2 * MAX_FIELDS) break;
  }
  return fields.length === 0 ? ['text', text] : [...fields, text.slice(valueAt)];
}

/** Splits the `key:value,key:value` between `from` and `to`. */
export function splitFields(line: string, from: number, to: number): Fields {
  if (from >= to) return NO_FIELDS;
  const text = line.slice(from, to);
  const first = text.charCodeAt(0);
  for (const { keys, pattern } of layouts) {
    const match = keys[0]!.charCodeAt(0) === first && pattern.exec(text);
    if (!match) continue;
    const fields = new Array<string>(2 * keys.length);
    for (let i = 0; i < keys.length; i++) {
      fields[2 * i] = keys[i]!;
      fields[2 * i + 1] = match[i + 1]!;
    }
    return fields;
  }
  const order = KEY_ORDERS.find((keys) => text.startsWith(`${keys[0]}:`));
  if (!order) return splitAtAnyKey(text);
  const fields = splitInOrder(text, order);
  if (layouts.length < MAX_LAYOUTS) learnLayout(fields);
  return fields;
}
