import type { Bytes } from '../bytes.js';

/** Four bytes can stand for 128 KiB, so one slice cannot fill more than 64 MiB. */
const SLICE_BYTES = 2 * 1024;

export async function* unzstd(compressed: Bytes): Bytes {
  const { Decompress } = await import('fzstd');
  const output: Buffer[] = [];
  const decoder = new Decompress((data) => output.push(Buffer.from(data.buffer, data.byteOffset, data.length)));
  try {
    for await (const chunk of compressed) {
      for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
        decoder.push(chunk.subarray(at, at + SLICE_BYTES));
        if (output.length > 0) yield* output.splice(0);
      }
    }
    decoder.push(new Uint8Array(0), true);
  } catch (error) {
    yield* output;
    throw error;
  }
  yield* output;
}
