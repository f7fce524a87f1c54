import { rmSync } from 'node:fs';
import { mkdtemp, open, rm, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Bytes } from './bytes.js';
import { MAX_UNPACKED_IN_MEMORY_BYTES } from './limits.js';

/** Bytes that can be read again: a file's path, or the bytes themselves. */
export interface Kept {
  readonly place: string | Buffer;
  readonly sizeBytes: number;
  /** What cut the bytes short. */
  readonly error?: unknown;
}

const foldersInUse = new Set<string>();

function removeFoldersInUse(): void {
  for (const folder of foldersInUse) rmSync(folder, { recursive: true, force: true });
}

/** Keeps what one cluster unpacks. Files are numbered, so no name from an archive ever reaches the disk. */
export class Spool {
  private folder: string | undefined;
  private files = 0;
  private memoryLeftBytes = MAX_UNPACKED_IN_MEMORY_BYTES;

  async keep(bytes: Bytes, { onDisk = false } = {}): Promise<Kept> {
    const chunks: Buffer[] = [];
    let file: { path: string; handle: FileHandle } | undefined;
    let sizeBytes = 0;
    let error: unknown;
    try {
      for await (const chunk of bytes) {
        chunks.push(chunk);
        sizeBytes += chunk.length;
        if (!onDisk && sizeBytes <= this.memoryLeftBytes) continue;
        file ??= await this.create();
        await file.handle.appendFile(chunks.length === 1 ? chunks.pop()! : Buffer.concat(chunks.splice(0)));
      }
    } catch (thrown) {
      error = thrown;
    }
    await file?.handle.close();
    if (!file) this.memoryLeftBytes -= sizeBytes;
    return { place: file?.path ?? Buffer.concat(chunks), sizeBytes, error };
  }

  async remove(): Promise<void> {
    if (this.folder === undefined) return;
    await rm(this.folder, { recursive: true, force: true });
    foldersInUse.delete(this.folder);
    if (foldersInUse.size === 0) process.off('exit', removeFoldersInUse);
  }

  private async create(): Promise<{ path: string; handle: FileHandle }> {
    if (this.folder === undefined) {
      this.folder = await mkdtemp(join(tmpdir(), 'retrospan-'));
      if (foldersInUse.size === 0) process.on('exit', removeFoldersInUse);
      foldersInUse.add(this.folder);
    }
    const path = join(this.folder, String(this.files++));
    return { path, handle: await open(path, 'wx') };
  }
}
