import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
/** Building Prometheus takes minutes. Give this to a hook that may be the first to need a program. */
export const INSTALL_TIMEOUT_MS = 60 * 60_000;

const POLL_MS = 100;
const MAX_POLLS = 2400;
const KEPT_OUTPUT_LENGTH = 20_000;

/** The path of a program that tools/install.sh knows, installed first if need be. */
export function program(name: string): string {
  const path = join(ROOT, '.cache/bin', name);
  if (!existsSync(path)) execFileSync(join(ROOT, 'test/e2e/tools/install.sh'), [name], { stdio: 'inherit' });
  return path;
}

let scratch: string | undefined;

/** Removed when the test run ends. */
export function temporaryFolder(): string {
  if (!scratch) {
    const path = (scratch = mkdtempSync(join(tmpdir(), 'retrospan-e2e-')));
    process.once('exit', () => rmSync(path, { recursive: true, force: true }));
  }
  return mkdtempSync(join(scratch, 'run-'));
}

/** Without the variables that would send a test's telemetry, or its requests, somewhere else. */
export function cleanEnvironment(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(OTEL|JAEGER|RETROSPAN)_|_proxy$/i.test(name));
  return { ...Object.fromEntries(inherited), ...extra };
}

/** Polls until `probe` gives something truthy. */
export async function eventually<Result>(probe: () => Promise<Result>): Promise<NonNullable<Result>> {
  for (let poll = 0; poll < MAX_POLLS; poll++) {
    const result = await probe();
    if (result) return result;
    await sleep(POLL_MS);
  }
  throw new Error(`never came true: ${probe.toString()}`);
}

export interface Service {
  /** The end of what it has printed. */
  output(): string;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Starts a program and waits until `readyUrl` answers with less than a server error. */
export async function startService(
  name: string,
  args: string[],
  readyUrl: string,
  env: NodeJS.ProcessEnv = {},
): Promise<Service> {
  const child = spawn(program(name), args, { env: cleanEnvironment(env), stdio: ['ignore', 'pipe', 'pipe'] });
  const kill = (): void => void child.kill('SIGKILL');
  process.once('exit', kill);
  const exited = once(child, 'close').then(() => process.off('exit', kill));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk: Buffer) => (output = (output + chunk.toString()).slice(-KEPT_OUTPUT_LENGTH)));
  }

  await eventually(async () => {
    if (child.exitCode !== null || child.signalCode !== null) {
      await exited;
      throw new Error(`${name} did not start:\n${output}`);
    }
    const reply = await fetch(readyUrl).catch(() => undefined);
    await reply?.body?.cancel();
    return reply && reply.status < 500;
  });
  return {
    output: () => output,
    async stop(signal = 'SIGKILL') {
      child.kill(signal);
      await exited;
    },
  };
}

export async function getJson<Body>(url: string): Promise<Body> {
  const reply = await fetch(url);
  if (!reply.ok) throw new Error(`${url}: ${reply.status} ${await reply.text()}`);
  return (await reply.json()) as Body;
}
