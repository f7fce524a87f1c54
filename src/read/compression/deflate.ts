import type { Gunzip, InflateRaw } from 'node:zlib';
import type { Bytes } from '../bytes.js';

/** Deflate expands 1,032 times at most, so one slice cannot fill more than 66 MiB. */
const SLICE_BYTES = 64 * 1024;
const OUTPUT_CHUNK_BYTES = 256 * 1024;

export async function* gunzip(compressed: Bytes): Bytes {
  const { createGunzip } = await import('node:zlib');
  yield* inflateWith(createGunzip({ chunkSize: OUTPUT_CHUNK_BYTES }), compressed);
}

/** Stops where the deflate stream does, and tells how long it was. */
export async function* inflateRaw(compressed: Bytes, onEnd?: (compressedBytes: number) => void): Bytes {
  const { createInflateRaw } = await import('node:zlib');
  const inflater = createInflateRaw();
  yield* inflateWith(inflater, compressed);
  onEnd?.(inflater.bytesWritten);
}

/** Driven by hand, because a piped stream throws away its buffered output when it meets an error. */
async function* inflateWith(inflater: Gunzip | InflateRaw, compressed: Bytes): Bytes {
  const output: Buffer[] = [];
  let failure: Error | undefined;
  let finished = false;
  let wake = (): void => undefined;
  inflater.on('data', (chunk: Buffer) => output.push(chunk));
  inflater.on('error', (error) => (failure = error));
  for (const event of ['end', 'error']) {
    inflater.on(event, () => {
      finished = true;
      wake();
    });
  }
  const feed = (slice: Buffer | undefined): Promise<void> =>
    new Promise((resolve) => {
      wake = resolve;
      if (finished) resolve();
      else if (slice) inflater.write(slice, () => resolve());
      else inflater.end();
    });

  try {
    for await (const chunk of compressed) {
      for (let at = 0; at < chunk.length && !finished; at += SLICE_BYTES) {
        const ready = output.splice(0);
        // zlib works on the next slice in another thread while the last one's output is used.
        const fed = feed(chunk.subarray(at, at + SLICE_BYTES));
        yield* ready;
        await fed;
      }
      yield* output.splice(0);
      if (finished) break;
    }
    await feed(undefined);
    yield* output;
    if (failure) throw failure;
  } finally {
    inflater.destroy();
  }
}
