import type { Id } from '../../model/id.js';
import type { Micros } from '../../model/time.js';

/** A field's first byte: its number and wire type. */
export const varintTag = (field: number): number => field << 3;
export const fixed64Tag = (field: number): number => (field << 3) | 1;
export const bytesTag = (field: number): number => (field << 3) | 2;

const TWO_32 = 2 ** 32;
/** Below this length, a loop beats the call into Node's UTF-8 writer. */
const SHORT_TEXT = 20;

/** Writes protobuf's wire format into a buffer that grows. Only fields numbered up to 15, whose tag is one byte. */
export class ProtoBuffer {
  bytes: Buffer;
  length = 0;
  private view: DataView;

  constructor(capacity = 256) {
    this.bytes = Buffer.allocUnsafeSlow(capacity);
    this.view = new DataView(this.bytes.buffer);
  }

  /** What has been written; valid until the next write. */
  written(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  /** Makes room for `count` bytes, and for the fixed-size writes after them, which do not check. */
  reserve(count: number): void {
    const needed = this.length + count + 256;
    if (needed <= this.bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(2 * needed);
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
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
    this.reserve(3 * text.length);
    const opened = this.open(tag);
    if (text.length > SHORT_TEXT || !this.ascii(text)) this.length += this.bytes.write(text, this.length);
    this.close(opened);
  }

  /** Starts a nested message, guessing that its length will take `lengthBytes`. Pass the result to `close`. */
  open(tag: number, lengthBytes = 1): number {
    this.byte(tag);
    return (this.length += lengthBytes);
  }

  close(opened: number, lengthBytes = 1): void {
    const size = this.length - opened;
    if (size < 128 && lengthBytes === 1) {
      this.bytes[opened - 1] = size;
      return;
    }
    const excess = (size < 128 ? 1 : size < 1 << 14 ? 2 : size < 1 << 21 ? 3 : 4) - lengthBytes;
    this.reserve(0);
    if (excess !== 0) this.bytes.copyWithin(opened + excess, opened, this.length);
    const end = this.length + excess;
    this.length = opened - lengthBytes;
    this.varint(size);
    this.length = end;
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

export function protoBytes(write: (out: ProtoBuffer) => void): Buffer {
  const out = new ProtoBuffer(512);
  write(out);
  return Buffer.from(out.written());
}
