// npm run bench [-- compare|large|ways|scale|shapes|start ...]: docs/performance.md describes each part. Needs Linux.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Summary } from '../src/index.js';
import { generateBundles, generateFiles, type Shape } from './generate.js';
import { measure, startSink, type Measured } from './measure.js';

const MEGABYTE = 1e6;
const scratch = mkdtempSync(join(tmpdir(), 'retrospan-bench-'));
const sink = await startSink();

type Runner = () => Promise<Measured>;

/**
 * For each, the run of median time, with the highest peak of them all. They take turns, so that a slow minute of the
 * host falls on all alike.
 */
async function medians(runners: Runner[], runs: number): Promise<Measured[]> {
  const results = runners.map((): Measured[] => []);
  for (let round = 0; round < runs; round++)
    for (const [index, run] of runners.entries()) results[index]!.push(await run());
  return results.map((own) => ({
    ...own.sort((a, b) => a.seconds - b.seconds)[runs >> 1]!,
    peakMiB: Math.max(...own.map(({ peakMiB }) => peakMiB)),
  }));
}

async function withLogs(
  shape: Shape | 'bundles',
  megabytes: number,
  use: (folder: string, files: string[]) => Promise<void>,
): Promise<void> {
  const folder = join(scratch, shape);
  if (shape === 'bundles') generateBundles(200, megabytes * MEGABYTE, folder);
  else generateFiles(shape, megabytes * MEGABYTE, folder);
  await use(
    folder,
    readdirSync(folder).map((name) => join(folder, name)),
  );
  rmSync(folder, { recursive: true });
}

const retrospan =
  (input: string, env = {}, output = ['--endpoint', sink.url]) =>
  (): Promise<Measured> =>
    measure(process.execPath, ['dist/cli/main.js', 'convert', input, ...output, '--json'], env);
const summaryOf = ({ stdout }: Measured): Summary => JSON.parse(stdout) as Summary;
const cell = ({ seconds, peakMiB }: Measured): string => `${seconds.toFixed(2)} s, ${Math.round(peakMiB)} MiB`;
const row = (...cells: (string | number)[]): void => console.log(`| ${cells.join(' | ')} |`);

function heading(...cells: string[]): void {
  console.log();
  row(...cells);
  row(...cells.map(() => '---'));
}

/** mtail's and the Collector's counts are checked against the logs, so that neither can win by doing less. */
function rivals(folder: string, files: string[]): Runner[] {
  const timedLine = '\\(total time: |"(duration|took|time spent)":';
  const perFile = execFileSync('grep', ['-Ech', timedLine, ...files], { encoding: 'utf8' });
  const timedLines = perFile
    .trim()
    .split('\n')
    .reduce((sum, count) => sum + Number(count), 0);
  const mtailArgs = [
    '-one_shot',
    '-address',
    '127.0.0.1',
    '-port',
    '0',
    '-log_dir',
    scratch,
    '-progs',
    'bench/latency.mtail',
    '-logs',
    files.join(','),
  ];
  const mtail = async (): Promise<Measured> => {
    const measured = await measure('mtail', mtailArgs);
    const counted = [...measured.stdout.matchAll(/"Count": (\d+)/g)].reduce((sum, [, count]) => sum + Number(count), 0);
    if (counted !== timedLines) throw new Error(`mtail counted ${counted} lines, not ${timedLines}`);
    return measured;
  };
  const env = { BENCH_LOGS: join(folder, '*'), BENCH_SINK: sink.url };
  return [
    mtail,
    () => measure('.cache/bin/otelcol', ['--config', 'bench/collector.yaml'], env, sink.counted(timedLines)),
  ];
}

async function compare(shapes: (Shape | 'bundles')[], megabytes: number, runs: number): Promise<void> {
  execFileSync('test/e2e/tools/install.sh', ['otelcol'], { stdio: 'inherit' });
  heading(`${megabytes} MB of`, 'Spans', 'retrospan', 'mtail', 'Collector', 'Node alone');
  for (const shape of shapes) {
    await withLogs(shape, megabytes, async (folder, files) => {
      const floor: Runner = () => measure(process.execPath, ['bench/floor.mjs', ...files]);
      const others = shape === 'bundles' ? [] : [...rivals(folder, files), floor];
      const [own, mtail, collector, alone] = await medians([retrospan(folder), ...others], runs);
      const against = (rival?: Measured): string =>
        rival ? `${cell(rival)} (${(rival.seconds / own!.seconds).toFixed(1)}×)` : '-';
      const spans = summaryOf(own!).delivery[0]!.spans.delivered;
      row(shape, spans, cell(own!), against(mtail), against(collector), alone ? cell(alone) : '-');
    });
  }
}

const PARTS: Record<string, () => Promise<void>> = {
  compare: () => compare(['etcd', 'apiserver', 'pair', 'noisy', 'bundles'], 100, 7),

  large: () => compare(['etcd', 'apiserver'], 1000, 3),

  async ways() {
    heading('100 MB of', 'Default', 'On one thread', 'To files', 'Official serializer');
    for (const shape of ['etcd', 'apiserver'] as const) {
      await withLogs(shape, 100, async (folder) => {
        const ways = [
          retrospan(folder),
          retrospan(folder, { RETROSPAN_THREADS: '1' }),
          retrospan(folder, {}, ['--out', join(scratch, 'out')]),
          () => measure(process.execPath, ['bench/official.mjs', folder]),
        ];
        row(shape, ...(await medians(ways, 3)).map(cell));
      });
    }
  },

  async scale() {
    heading('Log', '30 MB', '300 MB', '3 GB');
    for (const shape of ['etcd', 'apiserver'] as const) {
      const cells: string[] = [];
      for (const megabytes of [30, 300, 3000])
        await withLogs(shape, megabytes, async (folder) => void cells.push(cell(await retrospan(folder)())));
      row(shape, ...cells);
    }
  },

  async shapes() {
    heading('Shape', 'MB', 'API requests', 'Joined', 'Metric points', 'retrospan');
    for (const [shape, megabytes] of [
      ['one-key', 10],
      ['one-key', Infinity],
      ['distinct-names', 57],
      ['distinct-names', 570],
    ] as const) {
      await withLogs(shape, megabytes, async (folder, files) => {
        const own = await retrospan(folder)();
        const { clusters, delivery } = summaryOf(own);
        const sizeBytes = files.reduce((sum, file) => sum + statSync(file).size, 0);
        row(
          shape,
          Math.round(sizeBytes / MEGABYTE),
          clusters[0]!.programs.at(-1)!.slowRequests,
          clusters[0]!.joins.joined,
          delivery[0]!.metricPoints.delivered,
          cell(own),
        );
      });
    }
  },

  async start() {
    heading('Start to exit', 'Time');
    const show = async (name: string, run: Runner): Promise<void> =>
      row(name, `${Math.round(1000 * (await medians([run], 11))[0]!.seconds)} ms`);
    await withLogs('apiserver', 0.1, async (folder) => {
      await show('100 kB to files', retrospan(folder, {}, ['--out', join(scratch, 'out')]));
      await show('100 kB to an endpoint', retrospan(folder));
    });
    await show('Node alone', () => measure(process.execPath, ['-e', '']));
  },
};

try {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
  if (!names.every((name) => name in PARTS)) throw new Error(`the parts are ${Object.keys(PARTS).join(', ')}`);
  console.log(`Node ${process.version}, ${cpus().length} cores, ${cpus()[0]?.model}`);
  for (const name of names) await PARTS[name]!();
} finally {
  sink.close();
  rmSync(scratch, { recursive: true, force: true });
}
