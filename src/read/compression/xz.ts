import { createRequire } from 'node:module';
import { Peekable, type Bytes } from '../bytes.js';

export const XZ_MAGIC = Buffer.from('fd377a585a00', 'hex');

/** The decoder stops after one stream, but `cat a.xz b.xz` is a valid file too. */
export async function* unxz(compressed: Bytes): Bytes {
  const { XzReadableStream } = createRequire(import.meta.url)('xz-decompress') as typeof import('xz-decompress');
  const pieces = new Peekable(splitBeforeStreams(compressed));
  try {
    for (let next = await pieces.next(); !next.done; next = await pieces.next()) {
      if (!next.value.subarray(0, XZ_MAGIC.length).equals(XZ_MAGIC)) continue;
      pieces.unread(next.value);
      const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
        const piece = await pieces.next();
        if (piece.done) controller.close();
        else controller.enqueue(piece.value);
      };
      const decoded = new XzReadableStream(new ReadableStream({ pull }, { highWaterMark: 0 }));
      for await (const chunk of decoded as AsyncIterable<Uint8Array>) yield Buffer.from(chunk);
    }
  } finally {
    await pieces.return();
  }
}

async function* splitBeforeStreams(compressed: Bytes): Bytes {
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of compressed) {
    rest = Buffer.concat([rest, chunk]);
    for (let at; (at = rest.indexOf(XZ_MAGIC, 1)) > 0; rest = rest.subarray(at)) yield rest.subarray(0, at);
    // The last bytes may be the start of the next stream's magic.
    if (rest.length >= 2 * XZ_MAGIC.length) {
      yield rest.subarray(0, -XZ_MAGIC.length);
      rest = rest.subarray(-XZ_MAGIC.length);
    }
  }
  if (rest.length > 0) yield rest;
}
