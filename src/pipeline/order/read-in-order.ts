import type { ClusterFacts } from '../../model/cluster-facts.js';
import type { InputCluster } from '../../model/input.js';
import type { LogRecord } from '../../model/record.js';
import type { ReadSettings } from '../input-options.js';
import { LogReader } from '../log-reader.js';
import { mergeFeeds } from './feed.js';
import { RecordSorter } from './sorter.js';
import { StreamedLog, isStreamable } from './streamed-log.js';

/** Every record of a cluster, in time order. By the first batch, each log has been read from. */
export async function* readInOrder(
  cluster: Pick<InputCluster, 'open'>,
  settings: ReadSettings,
  facts: ClusterFacts,
): AsyncGenerator<LogRecord[]> {
  const opened = await cluster.open();
  const sorter = new RecordSorter();
  const streamed: StreamedLog[] = [];
  try {
    facts.input.skippedFiles += opened.skippedFiles;
    settings.onBytesFound?.(opened.logs.flat().reduce((sum, { sizeBytes }) => sum + sizeBytes, 0));
    const awaitingYear: LogReader[] = [];
    for (const log of opened.logs) {
      if (settings.signal?.aborted) return;
      if (await isStreamable(log, settings)) {
        streamed.push(new StreamedLog(log, settings, facts));
        await streamed.at(-1)!.fill();
      } else {
        const reader = new LogReader(log, settings, facts, (record) => sorter.add(record));
        await reader.readAll();
        if (reader.lacksYear) awaitingYear.push(reader);
      }
    }
    for (const reader of awaitingYear) reader.finish();
    yield* mergeFeeds([...sorter.feeds(), ...streamed]);
  } finally {
    sorter.close();
    await Promise.all(streamed.map((log) => log.close()));
    await opened.close();
  }
}
