import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { sep } from 'node:path';
import type { ProblemSink } from '../model/problem.js';
import { causeOf } from './errors.js';
import { compareText } from './found.js';

export interface NamedPath {
  readonly label: string;
  readonly stats: Stats;
}

const GLOB = /[*?[{]/;

/** What an argument stands for: itself if it exists, or else the matches of a glob that no shell has expanded. */
export async function resolveInput(input: string, onProblem: ProblemSink): Promise<NamedPath[]> {
  const fail = (file: string, cause: string): [] => {
    onProblem({ severity: 'failure', file, cause });
    return [];
  };
  try {
    return [{ label: input, stats: await stat(input) }];
  } catch (error) {
    if (!GLOB.test(input)) return fail(input, causeOf(error));
  }

  const { glob } = await import('tinyglobby');
  const pattern = input.replaceAll(sep, '/');
  const options = { onlyFiles: false, expandDirectories: false, absolute: /^(?:[a-z]:)?\//i.test(pattern) };
  const matches = (await glob(pattern, options)).sort(compareText);
  if (matches.length === 0) return fail(input, 'no file matches this pattern');

  const named: NamedPath[] = [];
  let lastFolder: string | undefined;
  for (const label of matches) {
    // `**` matches a folder and also all that it holds.
    if (lastFolder !== undefined && label.startsWith(lastFolder)) continue;
    if (label.endsWith('/')) lastFolder = label;
    try {
      named.push({ label, stats: await stat(label) });
    } catch (error) {
      fail(label, causeOf(error));
    }
  }
  return named;
}
