import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { crc32, deflateRawSync } from 'node:zlib';
import { Header, type HeaderData } from 'tar';
import type { InputFile } from '../../../src/model/input.js';
import { messageOf, type Problem } from '../../../src/model/problem.js';
import { discoverClusters } from '../../../src/read/discover.js';

export type Files = Record<string, string | Buffer>;

export const klog = (message: string): string => `I0716 02:32:33.306584       1 controller.go:624] ${message}\n`;

/** Gives each test of the suite a folder of its own. The function fills it and returns its path. */
export function useFolder(): (files: Files) => string {
  let root: string;
  beforeEach(() => void (root = mkdtempSync(join(tmpdir(), 'read-test-'))));
  afterEach(() => rmSync(root, { recursive: true }));
  return (files) => {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
    return root;
  };
}

export function tar(files: Files, special: HeaderData[] = []): Buffer {
  const header = (data: HeaderData): Buffer => {
    const block = Buffer.alloc(512);
    new Header({ mode: 0o644, size: 0, mtime: new Date('2024-07-16T00:00:00Z'), ...data }).encode(block);
    return block;
  };
  const members = Object.entries(files).flatMap(([path, content]) => {
    const body = Buffer.from(content);
    return [header({ path, type: 'File', size: body.length }), body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...special.map(header), ...members, Buffer.alloc(1024)]);
}

export function zip(files: Files): Buffer {
  const numbers = (bytes: 2 | 4, ...values: number[]): Buffer =>
    Buffer.from((bytes === 2 ? Uint16Array : Uint32Array).from(values).buffer);
  let members = Buffer.alloc(0);
  let directory = Buffer.alloc(0);
  for (const [path, content] of Object.entries(files)) {
    const [name, body] = [Buffer.from(path), Buffer.from(content)];
    const data = deflateRawSync(body);
    const sizes = numbers(4, crc32(body), data.length, body.length);
    const shared = [numbers(2, 20, 0, 8, 0, 0x58f0), sizes, numbers(2, name.length, 0)];
    const place = [numbers(2, 0, 0, 0), numbers(4, 0, members.length)];
    directory = Buffer.concat([directory, numbers(4, 0x02014b50), numbers(2, 20), ...shared, ...place, name]);
    members = Buffer.concat([members, numbers(4, 0x04034b50), ...shared, name, data]);
  }
  const count = Object.keys(files).length;
  const end = [numbers(4, 0x06054b50), numbers(2, 0, 0, count, count), numbers(4, directory.length, members.length)];
  return Buffer.concat([members, directory, ...end, numbers(2, 0)]);
}

export async function textOf(file: InputFile, onFailure?: (cause: string) => void): Promise<string> {
  let text = '';
  try {
    for await (const chunk of file.text()) text += chunk;
  } catch (error) {
    if (!onFailure) throw error;
    onFailure(messageOf(error));
  }
  return text;
}

export interface ReadResult {
  clusters: { name: string; key: string; logs: string[][]; skippedFiles: number }[];
  /** By path. */
  texts: Record<string, string>;
  problems: Problem[];
}

export async function readAll(inputs: string[], options = {}): Promise<ReadResult> {
  const result: ReadResult = { clusters: [], texts: {}, problems: [] };
  for (const cluster of await discoverClusters(inputs, options, (problem) => result.problems.push(problem))) {
    const opened = await cluster.open();
    const logs = opened.logs.map((log) => log.map(({ path }) => path));
    result.clusters.push({ name: cluster.name, key: cluster.key, logs, skippedFiles: opened.skippedFiles });
    for (const file of opened.logs.flat()) {
      const onFailure = (cause: string): void =>
        void result.problems.push({ severity: 'failure', file: file.label, cause });
      result.texts[file.path] = await textOf(file, onFailure);
    }
    await opened.close();
  }
  return result;
}
