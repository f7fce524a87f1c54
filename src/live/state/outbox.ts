import { mkdir, readFile, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Encoding, Payload, Signal } from '../../model/payload.js';
import { damagedState } from './checkpoint.js';
import { syncFolder, writeSynced } from './durable.js';
import { storedPayload } from './stored-payload.js';

const FILE_NAME = /^(\d{12})-\d{6}-(\d+)\.(traces|metrics)\.(protobuf|json)$/;
const MAX_REQUESTS = 10_000;

export interface EncodedPayload {
  payload: Payload;
  encoding: Encoding;
}

/** A request that is committed, and not yet acknowledged. */
export interface Letter {
  readonly name: string;
  readonly signal: Signal;
  readonly encoding: Encoding;
  readonly items: number;
  readonly sizeBytes: number;
  readonly postedAtMs: number;
}

/**
 * Encoded requests on disk. They are written before the checkpoint that accounts for them and sent only after it, so
 * whatever is sent a second time is the same, byte for byte.
 */
export class Outbox {
  /** Oldest first. */
  readonly letters: Letter[] = [];
  sizeBytes = 0;
  private readonly folder: string;

  constructor(
    private readonly stateFolder: string,
    private readonly maxBytes: number,
    private readonly nowMs: () => number,
  ) {
    this.folder = join(stateFolder, 'outbox');
  }

  get isFull(): boolean {
    return this.sizeBytes >= this.maxBytes || this.letters.length >= MAX_REQUESTS;
  }

  /** Takes up what the checkpoint of this generation committed, and removes what came after. */
  async open(committedGeneration: number | undefined): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    for (const name of (await readdir(this.folder)).sort()) {
      const [, generation, items, signal, encoding] = FILE_NAME.exec(name) ?? [];
      if (generation === undefined) continue;
      if (committedGeneration === undefined)
        throw damagedState(this.stateFolder, 'it has requests to send, but no checkpoint');
      const path = join(this.folder, name);
      if (Number(generation) > committedGeneration) await rm(path);
      else {
        const kind = { signal: signal as Signal, encoding: encoding as Encoding };
        this.post([
          { name, ...kind, items: Number(items), sizeBytes: (await stat(path)).size, postedAtMs: this.nowMs() },
        ]);
      }
    }
    await syncFolder(this.folder);
  }

  /** Writes requests, which are to be posted once their checkpoint is written too. */
  async stage(generation: number, payloads: readonly EncodedPayload[]): Promise<Letter[]> {
    const letters: Letter[] = [];
    for (const [index, { payload, encoding }] of payloads.entries()) {
      const { signal, items, body } = payload;
      const name = `${String(generation).padStart(12, '0')}-${String(index).padStart(6, '0')}-${items}.${signal}.${encoding}`;
      await writeSynced(join(this.folder, name), body);
      letters.push({ name, signal, encoding, items, sizeBytes: body.length, postedAtMs: this.nowMs() });
    }
    if (letters.length > 0) await syncFolder(this.folder);
    return letters;
  }

  post(letters: readonly Letter[]): void {
    this.letters.push(...letters);
    for (const { sizeBytes } of letters) this.sizeBytes += sizeBytes;
  }

  async read({ name, signal, encoding, items }: Letter): Promise<Payload> {
    return storedPayload(signal, encoding, await readFile(join(this.folder, name)), items);
  }

  async remove(letter: Letter): Promise<void> {
    await rm(join(this.folder, letter.name), { force: true });
    this.letters.splice(this.letters.indexOf(letter), 1);
    this.sizeBytes -= letter.sizeBytes;
  }
}
