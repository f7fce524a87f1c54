import { createReadStream, statSync } from 'node:fs';
import { basename } from 'node:path';
import type { InputCluster, InputFile } from '../model/input.js';
import { originFromPath } from '../model/path-origin.js';
import { messageOf, type ProblemSink } from '../model/problem.js';

export function discoverClusters(
  inputs: readonly string[],
  options: { cluster?: string; clusterDepth?: number },
  onProblem: ProblemSink,
): Promise<InputCluster[]> {
  const logs: InputFile[][] = [];
  for (const label of inputs) {
    try {
      const { size, mtimeMs } = statSync(label);
      const name = basename(label);
      const text = (): AsyncIterable<string> => createReadStream(label, 'utf8');
      logs.push([
        {
          name,
          path: name,
          label,
          origin: originFromPath(label),
          modifiedUs: Math.round(mtimeMs * 1000),
          sizeBytes: size,
          text,
        },
      ]);
    } catch (error) {
      onProblem({ severity: 'failure', file: label, cause: messageOf(error) });
    }
  }
  const name = options.cluster ?? 'default';
  const open: InputCluster['open'] = () => Promise.resolve({ logs, skippedFiles: 0, close: () => Promise.resolve() });
  return Promise.resolve([{ name, key: name, paths: inputs, open }]);
}
