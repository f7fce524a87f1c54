/** 128 bits of content hash, as four 32-bit words. It serves as a trace id; its first half as a span id. */
export interface Id {
  readonly a: number;
  readonly b: number;
  readonly c: number;
  readonly d: number;
}

/** One span. A record's own span is part 0; the spans beneath it count up from there. */
export interface SpanRef {
  readonly traceId: Id;
  readonly id: Id;
  readonly part: number;
}

const SPACE = 32;
let [laneA, laneB, laneC, laneD] = [0, 0, 0, 0];

function absorb(word: number): void {
  laneA = Math.imul(laneA ^ word, 0x9e3779b1);
  laneB = Math.imul(laneB ^ word, 0x85ebca77);
  laneC = Math.imul(laneC ^ word, 0xc2b2ae3d);
  laneD = Math.imul(laneD ^ word, 0x27d4eb2f);
  laneA = (laneA ^ (laneB >>> 15)) | 0;
  laneB = (laneB ^ (laneC >>> 13)) | 0;
  laneC = (laneC ^ (laneD >>> 16)) | 0;
  laneD = (laneD ^ (laneA >>> 14)) | 0;
}

function absorbInteger(value: number): void {
  absorb(value | 0);
  absorb((value / 2 ** 32) | 0);
}

/**
 * Not cryptographic: it runs once for each record, where SHA-256 would cost more than parsing. White space is left
 * out, since copies of a log differ in it. Stored spans carry these ids, so the function must never change.
 */
export function contentId(text: string, first = 0, second = 0, third = 0): Id {
  laneA = 0x243f6a88;
  laneB = 0x13198a2e;
  laneC = 0x03707344;
  laneD = 0x299f31d0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code > SPACE) absorb(code);
  }
  absorbInteger(first);
  absorbInteger(second);
  absorbInteger(third);
  for (let round = 1; round <= 4; round++) absorb(round);
  return { a: laneA, b: laneB, c: laneC, d: laneD };
}

/** The id of something that follows from another record, such as a stall from its first victim. */
export function derivedId(purpose: string, from: Id): Id {
  return contentId(purpose, (from.a >>> 0) + (from.d & 0xffff) * 2 ** 32, from.b, from.c);
}

const UUID = /^[0-9a-f]{8}-?[0-9a-f]{4}-?[0-9a-f]{4}-?[0-9a-f]{4}-?[0-9a-f]{12}$/i;

/** A UUID is its own trace id. Clients may send any other text as an audit id; that is hashed. */
export function auditTraceId(auditId: string): Id {
  if (!UUID.test(auditId)) return contentId(auditId);
  const words = [0, 0, 0, 0];
  for (let i = 0, digits = 0; i < auditId.length; i++) {
    const code = auditId.charCodeAt(i);
    if (code !== 45) words[digits >> 3] = (words[digits++ >> 3]! << 4) | ((code & 15) + (code > 57 ? 9 : 0));
  }
  const id = { a: words[0]!, b: words[1]!, c: words[2]!, d: words[3]! };
  return (id.a | id.b | id.c | id.d) === 0 ? contentId(auditId) : id;
}

export function sameId(left: Id, right: Id): boolean {
  return left.a === right.a && left.b === right.b && left.c === right.c && left.d === right.d;
}

const hexWord = (word: number): string => (word >>> 0).toString(16).padStart(8, '0');

export function traceIdHex(id: Id): string {
  return hexWord(id.a) + hexWord(id.b) + hexWord(id.c) + hexWord(id.d);
}

export function spanIdHex(id: Id, part = 0): string {
  return hexWord(id.a) + hexWord(id.b + part);
}
