import { MAX_RECORD_CHARS, RECORD_TOO_LONG } from './limits.js';
import { Line } from './line.js';
import { RECORD_START } from './payload.js';
import type { Peeling } from './wrapper.js';

const NEXT_AFTER_TEXT = new RegExp(RECORD_START, 'g');
/** A header that follows a quote or an escaped line break is quoted by another record. */
const QUOTING = /["'=]$|\\n$/;
const TIME = String.raw`(?:\d{4}-\d\d-\d\dT|\p{L}{3,4} {1,2}\d\d? )\d\d:\d\d:\d\d[\d.:Z+-]{0,16}`;
const PREFIX = String.raw`(?:\[pod/\S{1,400}\] )?${TIME} (?:std(?:out|err) F |[\w.-]{1,253} [\w.-]{1,64}(?:\[\d+\])?: )?`;
const NEXT_AFTER_JSON = new RegExp(String.raw`\}(?=\s{0,4}(?:${PREFIX})?(?:${RECORD_START}))`, 'gu');
const TRAILING_PREFIX = new RegExp(`${PREFIX}$`, 'u');
/** More than a prefix and a header need, so that none is cut in two where a piece ends. */
const HEADER_CHARS = 1024;

/** Whether another record starts within the one that `text` starts with. */
export function holdsSeveralRecords(text: string): boolean {
  return nextRecordIndex(text, 0, 1) >= 0;
}

function nextRecordIndex(text: string, recordAt: number, from: number): number {
  if (text[recordAt] === '{') {
    NEXT_AFTER_JSON.lastIndex = from;
    return NEXT_AFTER_JSON.test(text) ? NEXT_AFTER_JSON.lastIndex : -1;
  }
  NEXT_AFTER_TEXT.lastIndex = from;
  for (let match; (match = NEXT_AFTER_TEXT.exec(text));) {
    if (!QUOTING.test(text.slice(Math.max(0, match.index - 2), match.index))) return match.index;
  }
  return -1;
}

/** Splits a log that has lost its line breaks, piece by piece. */
export class CollapsedLine {
  private rest = '';
  /** Where in `rest` the record's own text starts, after any prefix. */
  private recordAt = 0;
  private skipping = false;

  constructor(
    private readonly line: Line,
    private readonly peeler: Peeling,
    private readonly onRecord: (record: Line) => void,
  ) {}

  push(piece: string, isLast: boolean): void {
    const text = this.rest + piece;
    const safeEnd = isLast ? text.length : text.length - HEADER_CHARS;
    let start = 0;
    let recordAt = this.recordAt;
    for (let next; (next = nextRecordIndex(text, recordAt, recordAt + 1)) >= 0 && next < safeEnd;) {
      const afterJson = text[recordAt] === '{';
      const end = afterJson
        ? next
        : next - this.prefixLength(text.slice(Math.max(recordAt + 1, next - HEADER_CHARS), next));
      this.hand(text.slice(start, end));
      start = end;
      recordAt = afterJson ? Math.max(next, nextRecordIndex(text, -1, next)) : next;
    }
    if (isLast) return this.hand(text.slice(start));

    if (text.length - start > MAX_RECORD_CHARS) {
      this.hand(text.slice(start));
      this.skipping = true;
      start = recordAt = safeEnd - 1;
    }
    this.rest = text.slice(start);
    this.recordAt = recordAt - start;
  }

  /** Where the first record had a prefix, so have the others. */
  private prefixLength(before: string): number {
    return this.line.wrapperStamp ? (TRAILING_PREFIX.exec(before)?.[0].length ?? 0) : 0;
  }

  private hand(text: string): void {
    const { number, writer, wrapperStamp, depth } = this.line;
    if (this.skipping) this.skipping = false;
    else if (text.length > MAX_RECORD_CHARS) this.peeler.damage(number, RECORD_TOO_LONG);
    else this.onRecord(new Line(text.trim(), number, writer, wrapperStamp, depth));
  }
}
