const VARINT = 0;
const FIXED_64 = 1;
const LENGTH_DELIMITED = 2;
const FIXED_32 = 5;

/** Just enough protobuf to read replies. The constructor and `message` throw on bytes that are no message. */
export class ProtobufMessage {
  readonly fields: { number: number; value: number | Buffer }[] = [];
  private offset = 0;

  constructor(private readonly encoded: Buffer) {
    while (this.offset < encoded.length) {
      const tag = this.readVarint();
      const number = Math.floor(tag / 8);
      if (number === 0) throw new RangeError('protobuf has no field 0');
      this.fields.push({ number, value: this.readValue(tag % 8) });
    }
  }

  get isEmpty(): boolean {
    return this.fields.length === 0;
  }

  integer(number: number): number {
    const value = this.fields.findLast((field) => field.number === number)?.value;
    return typeof value === 'number' ? value : 0;
  }

  text(number: number): string {
    return this.allBytes(number).at(-1)?.toString() ?? '';
  }

  message(number: number): ProtobufMessage | undefined {
    return this.messages(number).at(-1);
  }

  messages(number: number): ProtobufMessage[] {
    return this.allBytes(number).map((bytes) => new ProtobufMessage(bytes));
  }

  private allBytes(number: number): Buffer[] {
    return this.fields.flatMap((field) =>
      field.number === number && typeof field.value !== 'number' ? [field.value] : [],
    );
  }

  private readValue(wireType: number): number | Buffer {
    if (wireType === VARINT) return this.readVarint();
    if (wireType === LENGTH_DELIMITED) return this.readBytes(this.readVarint());
    if (wireType === FIXED_64) return this.readBytes(8);
    if (wireType === FIXED_32) return this.readBytes(4);
    throw new RangeError(`protobuf has no wire type ${wireType}`);
  }

  private readVarint(): number {
    let value = 0;
    for (let shift = 0; shift < 70; shift += 7) {
      const byte = this.encoded.readUInt8(this.offset++);
      value += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return value;
    }
    throw new RangeError('a protobuf integer is too long');
  }

  private readBytes(length: number): Buffer {
    if (this.offset + length > this.encoded.length) throw new RangeError('a protobuf field is cut short');
    return this.encoded.subarray(this.offset, (this.offset += length));
  }
}
