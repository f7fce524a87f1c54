import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Walker } from '../../../src/read/walk.js';

const NOBODY = 65534;

describe('walking a folder', () => {
  it("reports a folder that it may not read, but not a volume's lost+found", async function () {
    if (!process.seteuid) return this.skip();
    const folder = mkdtempSync(join(tmpdir(), 'retrospan-walk-'));
    const closed = ['lost+found', 'private'].map((name) => join(folder, name));
    chmodSync(folder, 0o755);
    for (const path of closed) mkdirSync(path, { mode: 0 });
    const reported: string[] = [];
    // Root may read anything.
    const isRoot = process.geteuid!() === 0;
    if (isRoot) process.seteuid(NOBODY);
    try {
      await new Walker(({ file }) => reported.push(basename(file))).folder(folder);
    } finally {
      if (isRoot) process.seteuid(0);
      for (const path of closed) rmdirSync(path);
      rmSync(folder, { recursive: true });
    }
    assert.deepEqual(reported, ['private']);
  });
});
