import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, open, readdir, realpath, rm, symlink } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../model/problem.js';

const LOCK_NAME = /^lock-[0-9a-f]{16}$/;
/** Two processes that start together see each other and both step back, so each tries a few times. */
const TRIES = 4;

type Release = () => Promise<void>;

/**
 * Holds a folder for this process. The lock is a socket in it that the holder listens on: the kernel closes that when
 * the process dies, and any container that shares the folder can connect to it, so no process id is involved.
 */
export async function lockFolder(folder: string): Promise<Release> {
  for (let tries = 1; tries <= TRIES; tries++) {
    const release = await (process.platform === 'win32' ? tryPipe(folder) : trySocket(folder));
    if (release) return release;
    await sleep(Math.random() * 50);
  }
  throw new Failure(`another retrospan process is using the state folder ${folder}`);
}

async function listen(path: string): Promise<Server> {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(path), 'listening');
  return server.unref();
}

const close = (server: Server): Promise<void> => new Promise((done) => server.close(() => done()));

async function trySocket(folder: string): Promise<Release | undefined> {
  const name = `lock-${randomBytes(8).toString('hex')}`;
  const short = await shortPathTo(folder);
  const server = await listen(join(short.path, name)).catch(async (error: unknown) => {
    await short.release();
    throw error;
  });
  const release = async (): Promise<void> => {
    await close(server);
    await short.release();
  };
  let isAlone = true;
  for (const other of (await readdir(folder)).filter((each) => LOCK_NAME.test(each) && each !== name)) {
    if (await isListening(join(short.path, other))) isAlone = false;
    else await rm(join(folder, other), { force: true });
  }
  // A rival may have taken this socket for a dead one, in the moment before it listened.
  if (isAlone && existsSync(join(folder, name))) return release;
  await release();
  return undefined;
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT', 'ENOTSOCK'].includes((error as NodeJS.ErrnoException).code ?? '');
  } finally {
    socket.destroy();
  }
}

/** A socket's path holds only about a hundred bytes. */
async function shortPathTo(folder: string): Promise<{ path: string; release: Release }> {
  if (existsSync('/proc/self/fd')) {
    const handle = await open(folder, 'r');
    return { path: `/proc/self/fd/${handle.fd}`, release: () => handle.close() };
  }
  const holder = await mkdtemp(join(tmpdir(), 'rs-'));
  await symlink(resolve(folder), join(holder, 's'));
  return { path: join(holder, 's'), release: () => rm(holder, { recursive: true, force: true }) };
}

async function tryPipe(folder: string): Promise<Release | undefined> {
  const name = createHash('sha256')
    .update(await realpath(folder))
    .digest('hex');
  const server = await listen(`\\\\.\\pipe\\retrospan-${name}`).catch(() => undefined);
  return server && (() => close(server));
}
