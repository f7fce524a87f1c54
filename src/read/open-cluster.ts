import { posix } from 'node:path';
import type { InputCluster, InputFile, OpenCluster } from '../model/input.js';
import { Failure, type ProblemSink } from '../model/problem.js';
import type { Member } from './archive/member.js';
import { tarMembers } from './archive/tar.js';
import { zipMembers } from './archive/zip.js';
import { ExpansionBudget } from './budget.js';
import { fileBytes, observed, type Bytes, type Peekable } from './bytes.js';
import { openContent, type Content } from './content.js';
import { encodingOf } from './decode.js';
import { causeOf } from './errors.js';
import { STDIN, type Found } from './found.js';
import { groupIntoLogs, keptFile, pipedFile } from './input-file.js';
import { SNIFF_BYTES } from './limits.js';
import { binaryCause, suggestsLog } from './sniff.js';
import { Spool } from './spool.js';

export interface Recipe {
  files: readonly Found[];
  ownArchive: boolean;
}

export function clusterFromRecipe(recipe: unknown, onProblem: ProblemSink): Pick<InputCluster, 'open'> {
  return { open: (keepPipes = false) => openCluster(recipe as Recipe, keepPipes, onProblem) };
}

/** Looks into every file of a cluster, and unpacks the logs that its archives hold. */
async function openCluster(
  { files, ownArchive }: Recipe,
  keepPipes: boolean,
  onProblem: ProblemSink,
): Promise<OpenCluster> {
  const collector = new LogCollector(keepPipes, onProblem);
  for (const file of files) await collector.addFile(file, ownArchive || file.location === STDIN ? '' : `${file.path}/`);
  return { logs: groupIntoLogs(collector.files), skippedFiles: collector.skippedFiles, close: () => collector.close() };
}

class LogCollector {
  readonly files: InputFile[] = [];
  skippedFiles = 0;
  private readonly spool = new Spool();
  private readonly openPipes: Peekable[] = [];
  /** A cut in an archive reaches every layer inside it as the same error. */
  private readonly reported = new Set<unknown>();

  constructor(
    private readonly keepPipes: boolean,
    private readonly onProblem: ProblemSink,
  ) {}

  /** If it is an archive, the paths of its members start with `memberPrefix`. */
  async addFile(file: Found, memberPrefix: string): Promise<void> {
    const budget = new ExpansionBudget(file.sizeBytes);
    let bytes = file.location === STDIN ? (process.stdin as Bytes) : fileBytes(file.location);
    if (file.pipe) bytes = observed(bytes, (count) => budget.addInput(count));

    await this.withContent(file, bytes, budget, 0, async (content) => {
      const plain = content.depth === 0;
      if (content.archive) {
        return this.addArchive(file, memberPrefix, content, budget, plain && !file.pipe ? file.location : undefined);
      }
      const head = await this.headOfLog(file, content);
      if (!head) return;
      if (file.pipe && this.keepPipes) await this.keep(file, content.bytes, head);
      else if (file.pipe) {
        this.openPipes.push(content.bytes);
        this.files.push(pipedFile(file, content.bytes));
      } else {
        const kept = { place: file.location, sizeBytes: file.sizeBytes };
        this.files.push(keptFile(file, kept, plain && encodingOf(head) === 'utf8'));
      }
    });
  }

  async close(): Promise<void> {
    for (const pipe of this.openPipes) await pipe.return();
    await this.spool.remove();
  }

  private async addArchive(
    archive: Found,
    memberPrefix: string,
    content: Content,
    budget: ExpansionBudget,
    pathOnDisk?: string,
  ): Promise<void> {
    const members =
      content.archive === 'tar'
        ? tarMembers(content.bytes)
        : zipMembers(pathOnDisk ?? (await this.copyToDisk(archive, content.bytes)), budget);
    for await (const member of members) {
      budget.countMember();
      const file = memberOf(archive, memberPrefix, member);
      await this.withContent(file, member.bytes, budget, content.depth + 1, async (inner) => {
        if (inner.archive) return this.addArchive(file, `${file.path}/`, inner, budget);
        const head = await this.headOfLog(file, inner);
        if (head) await this.keep(file, inner.bytes, head);
      });
    }
  }

  private async keep(file: Found, bytes: Bytes, head: Buffer): Promise<void> {
    const kept = await this.spool.keep(bytes);
    this.files.push(keptFile(file, kept, encodingOf(head) === 'utf8'));
    if (kept.error) this.report(file, kept.error);
  }

  /** A zip is read from its end, so it has to be a file. */
  private async copyToDisk(zip: Found, bytes: Bytes): Promise<string> {
    const { place, error } = await this.spool.keep(bytes, { onDisk: true });
    if (typeof place !== 'string') throw new Failure(`cannot be unpacked: ${causeOf(error)}`);
    if (error) this.report(zip, error);
    return place;
  }

  /** Undefined for a file that is to be skipped. */
  private async headOfLog(file: Found, { bytes }: Content): Promise<Buffer | undefined> {
    const head = await bytes.peek(SNIFF_BYTES);
    const cause = binaryCause(head);
    const isLog = cause === undefined && (file.named || suggestsLog(head, file.location));
    if (isLog) return head;
    if (bytes.error) throw bytes.error;
    if (cause !== undefined && file.named) this.onProblem({ severity: 'damage', file: file.label, cause });
    this.skippedFiles++;
    return undefined;
  }

  private async withContent(
    file: Found,
    bytes: Bytes,
    budget: ExpansionBudget,
    depth: number,
    use: (content: Content) => Promise<void>,
  ): Promise<void> {
    let content: Content | undefined;
    try {
      content = await openContent(bytes, budget, depth);
      await use(content);
    } catch (error) {
      this.report(file, error);
    }
    if (content && !this.openPipes.includes(content.bytes)) await content.bytes.return();
  }

  private report(file: Found, error: unknown): void {
    if (this.reported.has(error)) return;
    this.reported.add(error);
    this.onProblem({ severity: 'failure', file: file.label, cause: causeOf(error) });
  }
}

function memberOf(archive: Found, memberPrefix: string, member: Member): Found {
  const path = posix.normalize(`/${member.path.replaceAll('\\', '/').replace(/^[a-z]:/i, '')}`).slice(1);
  return {
    location: `${archive.location}/${path}`,
    path: memberPrefix + path,
    label: `${archive.label}/${path}`,
    named: false,
    pipe: false,
    sizeBytes: 0,
    modifiedUs: member.modifiedUs ?? archive.modifiedUs,
  };
}
