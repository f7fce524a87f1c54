import type { Id } from '../../model/id.js';
import type { Micros } from '../../model/time.js';

/** A field's first byte: its number and wire type. */
export const varintTag = (field: number): number => field << 3;
export const fixed64Tag = (field: number): number => (field << 3) | 1;
export const bytesTag = (field: number): number => (field << 3) | 2;

const TWO_32 = 2 ** 32;
const WORD_BYTES = 8;
const SPARE_BYTES = 256;
/** Below this length, a loop beats the call into Node's UTF-8 writer. */
const SHORT_TEXT = 16;

/** How many bytes a whole number takes. */
export function varintSize(value: number): number {
  return value < 128 && value >= 0 ? 1 : longVarintSize(value);
}

function longVarintSize(value: number): number {
  if (value < 0) return 10;
  let size = 2;
  for (let limit = 1 << 14; value >= limit; limit *= 128) size++;
  return size;
}

/**
 * Copies a few bytes in a third of the time that `set` takes, and returns where they end. Up to seven more are copied
 * after them. A double carries any eight bytes but a NaN's, and UTF-8 never spells one.
 */
export function copyWords(source: DataView, from: number, size: number, target: DataView, at: number): number {
  for (let i = 0; i < size; i += WORD_BYTES) target.setFloat64(at + i, source.getFloat64(from + i, true), true);
  return at + size;
}

/** Writes protobuf's wire format into a buffer that grows. Only fields numbered up to 15, whose tag is one byte. */
export class ProtoBuffer {
  bytes: Buffer;
  length = 0;
  view: DataView;
  private roomyLength: number;

  constructor(capacity = 256) {
    this.roomyLength = capacity;
    this.bytes = Buffer.alloc(capacity + SPARE_BYTES);
    this.view = new DataView(this.bytes.buffer);
  }

  /** What has been written; valid until the next write. */
  written(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  /** Makes room for `count` bytes, and for the fixed-size writes after them, which do not check. */
  reserve(count: number): void {
    if (this.length + count > this.roomyLength) this.grow(count);
  }

  byte(value: number): void {
    this.bytes[this.length++] = value;
  }

  varint(value: number): void {
    if (value < 0) return this.negativeVarint(value);
    for (; value > 0x7fffffff; value = Math.floor(value / 128)) this.byte((value % 128) | 128);
    for (; value > 127; value >>>= 7) this.byte((value & 127) | 128);
    this.byte(value);
  }

  /** A tag, and a whole number or a length. */
  field(tag: number, value: number): void {
    if (value < 128 && value >= 0) return this.smallField(tag, value);
    this.byte(tag);
    this.varint(value);
  }

  /** The same for a value from 0 to 127. */
  smallField(tag: number, value: number): void {
    this.view.setUint16(this.length, (tag << 8) | value);
    this.length += 2;
  }

  snippet({ words, length }: Snippet): void {
    this.reserve(length);
    this.length = copyWords(words, 0, length, this.view, this.length);
  }

  raw(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  double(value: number): void {
    this.view.setFloat64(this.length, value, true);
    this.length += 8;
  }

  fixed64(value: number): void {
    this.view.setUint32(this.length, value >>> 0, true);
    this.view.setUint32(this.length + 4, value / TWO_32, true);
    this.length += 8;
  }

  packedFixed64(tag: number, values: readonly number[]): void {
    this.field(tag, 8 * values.length);
    const { view, length } = this;
    for (let i = 0; i < values.length; i++) {
      const value = values[i]!;
      view.setUint32(length + 8 * i, value, true);
      view.setUint32(length + 8 * i + 4, value < TWO_32 ? 0 : value / TWO_32, true);
    }
    this.length = length + 8 * values.length;
  }

  /** Unix nanoseconds exceed a double's 53 bits, so the two halves are multiplied apart. */
  time(tag: number, timeUs: Micros, offsetNs = 0): void {
    const highUs = Math.floor(timeUs / TWO_32);
    const low = (timeUs - highUs * TWO_32) * 1000 + offsetNs;
    this.byte(tag);
    this.view.setUint32(this.length, low >>> 0, true);
    this.view.setUint32(this.length + 4, highUs * 1000 + Math.floor(low / TWO_32), true);
    this.length += 8;
  }

  traceId(tag: number, { a, b, c, d }: Id): void {
    const { view, length } = this;
    view.setUint16(length, (tag << 8) | 16);
    view.setInt32(length + 2, a);
    view.setInt32(length + 6, b);
    view.setInt32(length + 10, c);
    view.setInt32(length + 14, d);
    this.length += 18;
  }

  spanId(tag: number, { a, b }: Id, part: number): void {
    const { view, length } = this;
    view.setUint16(length, (tag << 8) | 8);
    view.setInt32(length + 2, a);
    view.setInt32(length + 6, (b + part) | 0);
    this.length += 10;
  }

  string(tag: number, text: string): void {
    const opened = this.open(tag);
    this.utf8(text);
    this.close(opened);
  }

  /** The bare text, with no tag or length. */
  utf8(text: string): void {
    this.reserve(3 * text.length);
    if (text.length > SHORT_TEXT || !this.ascii(text)) this.length += this.bytes.write(text, this.length);
  }

  /** Starts a nested message, guessing that its length will take `lengthBytes`. Pass the result to `close`. */
  open(tag: number, lengthBytes = 1): number {
    this.byte(tag);
    return (this.length += lengthBytes);
  }

  close(opened: number, lengthBytes = 1): void {
    const size = this.length - opened;
    if (size < 128 && lengthBytes === 1) this.bytes[opened - 1] = size;
    else if (size >= 128 && size < 1 << 14 && lengthBytes === 2)
      this.view.setUint16(opened - 2, ((size | 128) << 8) | (size >> 7));
    else this.closeMoving(opened, lengthBytes);
  }

  private closeMoving(opened: number, lengthBytes: number): void {
    const size = this.length - opened;
    const excess = varintSize(size) - lengthBytes;
    this.reserve(0);
    this.bytes.copyWithin(opened + excess, opened, this.length);
    const end = this.length + excess;
    this.length = opened - lengthBytes;
    this.varint(size);
    this.length = end;
  }

  private grow(count: number): void {
    this.roomyLength = 2 * (this.length + count);
    const larger = Buffer.alloc(this.roomyLength + SPARE_BYTES);
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }

  private negativeVarint(value: number): void {
    let bits = BigInt.asUintN(64, BigInt(value));
    for (; bits > 127n; bits >>= 7n) this.byte(Number(bits & 127n) | 128);
    this.byte(Number(bits));
  }

  private ascii(text: string): boolean {
    const { bytes, length } = this;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code > 127) return false;
      bytes[length + i] = code;
    }
    this.length += text.length;
    return true;
  }
}

const scratch = new ProtoBuffer();

/** `write` must not call this again. */
export function protoBytes(write: (out: ProtoBuffer) => void): Buffer {
  scratch.length = 0;
  write(scratch);
  return Buffer.from(scratch.written());
}

/** A few bytes that are written again and again: tags, short lengths and text. */
export class Snippet {
  readonly length: number;
  readonly words: DataView;

  constructor(write: (out: ProtoBuffer) => void) {
    const bytes = protoBytes(write);
    const padded = Buffer.concat([bytes], bytes.length + WORD_BYTES);
    this.length = bytes.length;
    this.words = new DataView(padded.buffer, padded.byteOffset, padded.length);
  }
}
