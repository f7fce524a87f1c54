import { Failure, messageOf } from '../model/problem.js';

const SYSTEM_CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder',
  ENOTDIR: 'no such file or folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  ELOOP: 'is a loop of symbolic links',
  ENAMETOOLONG: 'the name is too long',
  ENOSPC: 'no room to unpack it in the temporary folder; set TMPDIR to a larger one',
};

export function causeOf(error: unknown): string {
  return SYSTEM_CAUSES[(error as NodeJS.ErrnoException | undefined)?.code ?? ''] ?? messageOf(error);
}

/** A decoder's error in our words. A Failure from a layer further out passes unchanged, so it is reported once. */
export function brokenData(format: string, error?: unknown): Failure {
  if (error instanceof Failure) return error;
  return new Failure(`the ${format} data is truncated or corrupt; only what came before the damage was read`, {
    cause: error,
  });
}
