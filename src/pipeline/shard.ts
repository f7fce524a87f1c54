import { contentId } from '../model/id.js';
import type { InputCluster } from '../model/input.js';
import { UsageError } from '../model/problem.js';

/** A test for the clusters of shard `I/N`. It goes by each cluster's own key, so adding clusters moves none. */
export function shardFilter(text: string): (cluster: InputCluster) => boolean {
  const [, index = NaN, count = NaN] = /^(\d{1,9})\/(\d{1,9})$/.exec(text)?.map(Number) ?? [];
  if (!(index < count)) throw new UsageError(`--shard takes I/N with I from 0 to N-1, such as 0/4, not "${text}"`);
  return ({ key }) => (contentId(key).a >>> 0) % count === index;
}
