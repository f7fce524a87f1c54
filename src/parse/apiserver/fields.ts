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

const COLON = 58;
const ANY_KEY = /[A-Za-z][\w.-]{0,63}:/y;
const MAX_FIELDS = 32;

const hasKeyAt = (text: string, at: number, key: string): boolean =>
  text.charCodeAt(at + key.length) === COLON && text.startsWith(key, at);

function anyKeyAt(text: string, at: number): string | undefined {
  ANY_KEY.lastIndex = at;
  return ANY_KEY.test(text) ? interned(text.slice(at, ANY_KEY.lastIndex - 1)) : undefined;
}

/** Splits the `key:value,key:value` between `from` and `to`. */
export function splitFields(text: string, from: number, to: number): Fields {
  if (from >= to) return NO_FIELDS;
  const order = KEY_ORDERS.find((keys) => hasKeyAt(text, from, keys[0]!));
  let key = order ? order[0] : anyKeyAt(text, from);
  if (key === undefined) return ['text', text.slice(from, to)];

  const fields: string[] = [];
  let [valueAt, nextInOrder] = [from + key.length + 1, 1];
  let comma = text.indexOf(',', valueAt);
  for (; comma >= 0 && comma < to; comma = text.indexOf(',', comma + 1)) {
    if (key === 'err' || key === 'error' || fields.length >= 2 * MAX_FIELDS) break;
    let found: string | undefined;
    if (!order) found = anyKeyAt(text, comma + 1);
    for (let i = nextInOrder; order && !found && i < order.length; i++) {
      if (hasKeyAt(text, comma + 1, order[i]!)) [found, nextInOrder] = [order[i], i + 1];
    }
    if (found === undefined) continue;
    fields.push(key, text.slice(valueAt, comma));
    key = found;
    valueAt = comma + key.length + 2;
  }
  fields.push(key, text.slice(valueAt, to));
  return fields;
}
