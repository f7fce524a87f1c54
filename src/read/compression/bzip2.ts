import { createRequire } from 'node:module';
import type { Bytes } from '../bytes.js';

type BitReader = ((bits: number | null) => number) & { bytesRead: number };

interface BlockDecoder {
  /** Returns the block size, in hundreds of thousands of bytes. */
  header(bits: BitReader): number;
  /** Returns the running checksum, or null at the end of a stream. */
  decompress(bits: BitReader, put: (byte: number) => void, work: Int32Array, size: number, crc: number): number | null;
}

/** No compressed block is larger, so with this much at hand the decoder never has to wait in the middle of one. */
const LARGEST_BLOCK_BYTES = 1_000_000;

/** Goes block by block: the package's own stream decodes all that it holds at once, which a bomb turns into gigabytes. */
export async function* bunzip2(compressed: Bytes): Bytes {
  const require = createRequire(import.meta.url);
  const decoder = require('unbzip2-stream/lib/bzip2.js') as BlockDecoder;
  const bitReader = require('unbzip2-stream/lib/bit_iterator.js') as (next: () => Buffer | undefined) => BitReader;
  const input: Buffer[] = [];
  let inputBytes = 0;
  let bits: BitReader | undefined;
  let work = new Int32Array(0);
  let checksum: number | null = null;

  function* decodeWhileMoreThan(reserveBytes: number): Iterable<Buffer> {
    bits ??= bitReader(() => input.shift());
    while (inputBytes - bits.bytesRead > reserveBytes) {
      if (checksum === null) work = new Int32Array(decoder.header(bits) * 100_000);
      let block = Buffer.allocUnsafe(work.length);
      let length = 0;
      const put = (byte: number): void => {
        if (length === block.length) block = Buffer.concat([block], length * 2);
        block[length++] = byte;
      };
      checksum = decoder.decompress(bits, put, work, work.length, checksum ?? 0);
      yield block.subarray(0, length);
    }
  }

  for await (const chunk of compressed) {
    if (chunk.length === 0) continue;
    input.push(chunk);
    inputBytes += chunk.length;
    yield* decodeWhileMoreThan(LARGEST_BLOCK_BYTES);
  }
  yield* decodeWhileMoreThan(0);
  if (checksum !== null) throw new Error('the stream has no end marker');
}
