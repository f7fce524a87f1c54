import { JsonDocument } from '../records/json-document.js';
import { RecordWalker } from '../records/walk.js';
import type { Wrapper } from '../wrapper.js';

const JSON_START = /^(?:\{\s*(?:"|$)|\[\s*(?:[{["]|\d{10}[\d.]*,|$))/;
/** Fluent Bit's plain output only looks like JSON. */
const RUBY_HASH = /^[^"]{1,64}"[^"]{1,64}"=>/;
/** Longer values are streamed, to spare memory. */
const MAX_PARSED_WHOLE_CHARS = 2 ** 20;

/** Docker files, journalctl -o json, Fluent Bit, Loki, OTLP and the cloud exports, as JSON lines or as documents. */
export const json: Wrapper = {
  firstCharacter: /[{[]/,
  peel(line, peeler) {
    if (!JSON_START.test(line.text) || RUBY_HASH.test(line.text)) return undefined;
    const source = line.text.trimEnd();
    const value = source.endsWith('}') && source.length <= MAX_PARSED_WHOLE_CHARS ? parsed(source) : undefined;
    if (value === undefined) return JsonDocument.open(line, peeler);
    if (!new RecordWalker(peeler).walk(value, line, source)) peeler.emit(line);
    return 'taken';
  },
};

function parsed(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch {
    return undefined;
  }
}
