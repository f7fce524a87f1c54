import { open, type FileHandle } from 'node:fs/promises';
import { Failure } from '../model/problem.js';
import { causeOf } from './errors.js';

export type Bytes = AsyncIterable<Buffer>;

/** Most files are opened only to look at their head, so reads start small. */
const FIRST_CHUNK_BYTES = 4 * 1024;
const LARGEST_CHUNK_BYTES = 1024 * 1024;

/** Reads a file or named pipe, one chunk ahead of the consumer where that cannot block. */
export async function* fileBytes(path: string, start?: number): Bytes {
  let handle: FileHandle | undefined;
  let position = start ?? null;
  let chunkBytes = FIRST_CHUNK_BYTES;
  const readNext = async (file: FileHandle): Promise<Buffer> => {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafeSlow(chunkBytes), 0, chunkBytes, position);
    if (position !== null) position += bytesRead;
    if (bytesRead === chunkBytes) chunkBytes = Math.min(chunkBytes * 4, LARGEST_CHUNK_BYTES);
    // A pipe returns little at a time; a copy lets the large buffer go.
    return bytesRead < buffer.length ? Buffer.from(buffer.subarray(0, bytesRead)) : buffer;
  };
  try {
    handle = await open(path);
    for (let chunk = await readNext(handle); chunk.length > 0;) {
      const ahead: Promise<Buffer> | undefined = chunk.length === LARGEST_CHUNK_BYTES ? readNext(handle) : undefined;
      ahead?.catch(() => undefined);
      yield chunk;
      chunk = await (ahead ?? readNext(handle));
    }
  } catch (error) {
    throw new Failure(causeOf(error));
  } finally {
    await handle?.close();
  }
}

export async function readRange(path: string, offsetBytes: number, lengthBytes: number): Promise<Buffer> {
  let handle: FileHandle | undefined;
  try {
    handle = await open(path);
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(lengthBytes), 0, lengthBytes, offsetBytes);
    return buffer.subarray(0, bytesRead);
  } catch (error) {
    throw new Failure(causeOf(error));
  } finally {
    await handle?.close();
  }
}

export async function* observed(bytes: Bytes, onBytes: (count: number) => void): Bytes {
  for await (const chunk of bytes) {
    onBytes(chunk.length);
    yield chunk;
  }
}

/** Bytes whose head can be looked at before they are read. An error met while looking waits for its turn. */
export class Peekable implements AsyncIterableIterator<Buffer> {
  private readonly source: AsyncIterator<Buffer> | Iterator<Buffer>;
  private readonly ahead: Buffer[] = [];
  private aheadBytes = 0;
  /** What cut the look ahead short. */
  error: Error | undefined;

  constructor(bytes: Bytes | Buffer[]) {
    this.source = Array.isArray(bytes) ? bytes.values() : bytes[Symbol.asyncIterator]();
  }

  /** The next `count` bytes, or all that are left. */
  async peek(count: number): Promise<Buffer> {
    try {
      while (this.aheadBytes < count && !this.error) {
        const next = await this.source.next();
        if (next.done) break;
        this.ahead.push(next.value);
        this.aheadBytes += next.value.length;
      }
    } catch (error) {
      this.error = error as Error;
    }
    return Buffer.concat(this.ahead, Math.min(count, this.aheadBytes));
  }

  unread(chunk: Buffer): void {
    this.ahead.unshift(chunk);
    this.aheadBytes += chunk.length;
  }

  async next(): Promise<IteratorResult<Buffer>> {
    const value = this.ahead.shift();
    if (value) {
      this.aheadBytes -= value.length;
      return { value, done: false };
    }
    if (this.error) throw this.error;
    return this.source.next();
  }

  async return(): Promise<IteratorResult<Buffer>> {
    try {
      await this.source.return?.();
    } catch {
      // A decoder that reads ahead may have met damage in bytes that nobody wants any more.
    }
    return { value: undefined, done: true };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}
