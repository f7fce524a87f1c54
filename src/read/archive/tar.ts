import type { ReadEntry } from 'tar';
import type { Bytes } from '../bytes.js';
import { brokenData } from '../errors.js';
import type { Member } from './member.js';

const REGULAR_FILES = new Set(['File', 'OldFile', 'ContiguousFile']);
const END_OF_MEMBER = Symbol('end of member');
type TarEvent = ReadEntry | Buffer | typeof END_OF_MEMBER;

/** Links, folders and devices are passed over. */
export async function* tarMembers(archive: Bytes): AsyncIterable<Member> {
  const events = tarEvents(archive);
  let failure: Error | undefined;

  async function* body(): Bytes {
    try {
      for (let next = await events.next(); Buffer.isBuffer(next.value); next = await events.next()) yield next.value;
    } catch (error) {
      throw (failure = error as Error);
    }
  }

  for await (const event of events) {
    if (event === END_OF_MEMBER || Buffer.isBuffer(event) || !REGULAR_FILES.has(event.type)) continue;
    yield { path: event.path, modifiedUs: (event.mtime?.getTime() ?? 0) * 1000 || undefined, bytes: body() };
  }
  if (failure) throw failure;
}

async function* tarEvents(archive: Bytes): AsyncGenerator<TarEvent, void> {
  const { Parser } = await import('tar/parse');
  const events: TarEvent[] = [];
  let [damaged, complete] = [false, false];
  const parser = new Parser({
    brotli: false,
    zstd: false,
    onwarn: () => (damaged = true),
    onReadEntry(entry) {
      events.push(entry);
      entry.on('end', () => events.push(END_OF_MEMBER));
      entry.on('data', (chunk) => events.push(chunk));
    },
  });
  parser.on('nullBlock', () => (complete = true));
  parser.on('eof', () => (complete = true));
  parser.on('error', () => (damaged = true));

  let failure: unknown;
  try {
    for await (const chunk of archive) {
      // Padding after the end marker is still read, for the checksum of any compression around it.
      if (!complete) parser.write(chunk);
      yield* events.splice(0);
    }
  } catch (error) {
    failure = error;
  }
  if (complete && !damaged && !failure) return;
  // Ending hands over the last part of a block, and closes a cut member as if it were whole.
  parser.end();
  yield* events.filter((event) => event !== END_OF_MEMBER);
  throw brokenData('tar', failure);
}
