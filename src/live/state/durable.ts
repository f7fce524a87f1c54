import { open, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Failure, UsageError, messageOf } from '../../model/problem.js';

export async function writeSynced(path: string, data: string | Uint8Array): Promise<void> {
  const handle = await open(path, 'w', 0o600);
  try {
    await handle.writeFile(data);
    await handle.datasync();
  } finally {
    await handle.close();
  }
}

/** After a crash or power cut, the file holds either all that it held before or all of `data`. */
export async function replaceFile(path: string, data: string): Promise<void> {
  await writeSynced(`${path}.new`, data);
  await rename(`${path}.new`, path);
  await syncFolder(dirname(path));
}

/** A new name survives a power cut only if its folder is synced too. */
export async function syncFolder(path: string): Promise<void> {
  // Windows and some network file systems cannot sync a folder.
  const handle = await open(path, 'r').catch(() => undefined);
  await handle?.sync().catch(() => undefined);
  await handle?.close();
}

/** Words a file system's error for the user. Anything else passes unchanged. */
export function asStateFailure(folder: string, error: unknown): unknown {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (error instanceof Failure || error instanceof UsageError || syscall === undefined) return error;
  const cause = code === 'EEXIST' ? 'it is not a folder' : messageOf(error).replace(/^E[A-Z]+: ([^,]+),.*$/s, '$1');
  return new Failure(`cannot use the state folder ${folder}: ${cause}`);
}
