import {
  eventsOf,
  evidenceFrom,
  lengthOf,
  shareCovered,
  type Diagnoser,
  type Episode,
  type EtcdEvent,
} from '../diagnosis.js';

const MIN_SHARE = 0.5;

/** Maintenance holds up only its own member, so it is not to blame if the logs show the trouble on another. */
function runsToBlame(episode: Episode, kind: EtcdEvent['kind']): EtcdEvent[] {
  const runs = eventsOf(episode, kind);
  if (runs.length === 0) return runs;
  const troubled = [...episode.requests.filter(({ side }) => side === 'etcd'), ...eventsOf(episode, 'disk_sync')];
  const members = new Set(troubled.map(({ stream }) => stream.source));
  return runs.filter(({ stream }) => members.size === 0 || members.has(stream.source));
}

/** Defragmenting locks the database, so whatever waits meanwhile waits for it. */
export const defragmentation: Diagnoser = (episode) => {
  const runs = runsToBlame(episode, 'defragmentation');
  if (episode.symptom !== 'storage' || shareCovered(episode, runs) < MIN_SHARE) return undefined;
  return {
    cause: 'defragmentation',
    confidence: 'shown',
    explanation: 'etcd was defragmenting its database, which blocks reads and writes on that member.',
    nextStep: 'Defragment one member at a time, the leader last, and outside busy hours.',
    evidence: evidenceFrom(runs, (run) => `defragmentation took ${lengthOf(run)}`),
  };
};

/** Compaction works in batches beside requests, so overlapping with it proves less. */
export const compaction: Diagnoser = (episode) => {
  const runs = runsToBlame(episode, 'compaction');
  if (episode.symptom !== 'storage' || shareCovered(episode, runs) < MIN_SHARE) return undefined;
  return {
    cause: 'compaction',
    confidence: 'likely',
    explanation: 'etcd was compacting its history for most of this time.',
    nextStep: 'Find what rewrites objects most often, or compact more often so that each run is short.',
    evidence: evidenceFrom(runs, (run) => `compaction took ${lengthOf(run)}`),
  };
};
