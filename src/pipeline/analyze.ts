import type { ClusterFacts } from '../model/cluster-facts.js';
import type { Finding } from '../model/finding.js';
import type { InputCluster } from '../model/input.js';
import { Analyzer } from './analyzer.js';
import type { ReadSettings } from './input-options.js';
import { readInOrder } from './order/read-in-order.js';

const BATCH_FINDINGS = 1_000;

/** The findings of one cluster, in batches. Reading goes on only when the next batch is asked for. */
export async function* analyze(
  cluster: InputCluster,
  settings: ReadSettings,
  facts: ClusterFacts,
): AsyncGenerator<Finding[]> {
  const findings: Finding[] = [];
  const analyzer = new Analyzer(facts, (finding) => findings.push(finding));
  for await (const records of readInOrder(cluster, settings, facts)) {
    for (const record of records) analyzer.push(record);
    do yield findings.splice(0, BATCH_FINDINGS);
    while (findings.length > 0);
  }
  analyzer.flush();
  while (findings.length > 0) yield findings.splice(0, BATCH_FINDINGS);
}
