import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync } from 'node:fs';

// An incremental build does not notice that its output is gone.
if (!existsSync('dist')) rmSync('.cache/tsc.json', { force: true });
try {
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
} catch {
  process.exitCode = 1;
}
chmodSync('dist/cli/main.js', 0o755);
