import type { Diagnoser, Diagnosis, Episode } from '../diagnosis.js';
import { probablySlowDisk, slowDisk } from './disk.js';
import { frozenEtcd, frozenLeader, restartingEtcd } from './frozen-etcd.js';
import { largeResponse } from './large-response.js';
import { leaderElection, lostQuorum } from './leader-election.js';
import { compaction, defragmentation } from './maintenance.js';
import { unexplained } from './unexplained.js';
import { slowWebhook } from './webhook.js';

/** The first that speaks wins, so a cause comes before what it can bring about: a slow disk before an election. */
const DIAGNOSERS: readonly Diagnoser[] = [
  slowWebhook,
  defragmentation,
  slowDisk,
  frozenLeader,
  leaderElection,
  restartingEtcd,
  lostQuorum,
  largeResponse,
  compaction,
  frozenEtcd,
  probablySlowDisk,
];

export function diagnose(episode: Episode): Diagnosis {
  for (const diagnoser of DIAGNOSERS) {
    const diagnosis = diagnoser(episode);
    if (diagnosis) return diagnosis;
  }
  return unexplained(episode);
}
