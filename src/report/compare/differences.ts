import type { ClusterSummary } from '../../model/summary.js';
import { formatSeconds } from '../summary/verdict.js';
import type { Amount, ComparedRun, Comparison, Difference } from './comparison.js';
import type { Measure, RunProfile } from './profile.js';
import { NOTABLE_SECONDS, isNotable } from './sections.js';
import { addonDifferences } from './stretches.js';

const UNEQUAL_LENGTH_RATIO = 1.5;

export interface Run {
  input: string;
  summary: ClusterSummary;
  profile: RunProfile;
}

const toMicroseconds = (seconds: number): number => Number(seconds.toFixed(6));

/** A run that has the log but no such stall or slow request had none. Of a start that it lacks, nothing is known. */
function amountIn({ profile, summary }: Run, key: string, { kind, program }: Measure): Amount | null {
  const measure = profile.measures.get(key);
  if (measure) return { seconds: toMicroseconds(measure.seconds), count: measure.count };
  const wouldShow =
    kind === 'stall' || (kind === 'slow_request' && summary.programs.some(({ name }) => name === program));
  return wouldShow ? { seconds: 0, count: 0 } : null;
}

function measuredDifferences(runs: Record<'a' | 'b', Run>): Difference[] {
  return Array.from(new Map([...runs.a.profile.measures, ...runs.b.profile.measures]), ([key, measure]) => {
    const { kind, program, name } = measure;
    const [a, b] = [amountIn(runs.a, key, measure), amountIn(runs.b, key, measure)];
    const notes = Object.entries(runs)
      .filter(([, { profile }]) => profile.measures.get(key)?.incomplete)
      .map(([run]) => `${run}: never finished`);
    return { kind, program, name, a, b, differenceSeconds: a && b && b.seconds - a.seconds, notes };
  });
}

function subjectOf({ kind, program, name }: Difference): string {
  if (kind === 'addon') return `The stretch from ${name.replace(' → ', ' to ')}`;
  if (kind === 'stall') return `Time in stalls (${name})`;
  if (kind === 'slow_request') return `Time in slow ${program} requests (${name})`;
  return kind === 'phase' ? `The phase "${name}" of ${program}` : `The start of ${program}`;
}

function verdictOn(differences: readonly Difference[]): string {
  const notable = differences.filter(isNotable);
  // Requests overlap, so their sum is no time that anybody waited.
  const largest = notable.find(({ kind }) => kind !== 'slow_request') ?? notable[0];
  if (!largest) {
    return differences.some(({ differenceSeconds }) => differenceSeconds !== null)
      ? `Nothing that both runs show differs by ${NOTABLE_SECONDS} s or more.`
      : 'These runs show nothing that can be compared.';
  }
  const [a, b] = [largest.a!.seconds, largest.b!.seconds];
  return `${subjectOf(largest)} ${b > a ? 'grew' : 'shrank'} from ${formatSeconds(a)} to ${formatSeconds(b)}.`;
}

function caveats(runs: Record<'a' | 'b', Run>): string[] {
  const lengths = [runs.a.summary.seconds, runs.b.summary.seconds];
  const notes = Object.entries(runs).flatMap(([run, { summary }]) => {
    const other = (run === 'a' ? runs.b : runs.a).summary;
    const own = summary.programs.map(({ name }) => name).filter((name) => !other.programs.some((p) => p.name === name));
    return [
      ...(own.length > 0
        ? [`Only ${run} has a log of ${own.join(', ')}, which may change the causes of its stalls.`]
        : []),
      ...(summary.startCount > 1
        ? [`${run} has ${summary.startCount} starts; each program's first that finished is compared.`]
        : []),
    ];
  });
  if (Math.max(...lengths) > UNEQUAL_LENGTH_RATIO * Math.min(...lengths)) {
    notes.unshift(
      `The logs cover ${lengths.map(formatSeconds).join(' and ')}. Stalls and slow requests are totals, not rates.`,
    );
  }
  return notes;
}

function described({ input, summary: { verdict, from, to, seconds } }: Run): ComparedRun {
  return { input, verdict, from, to, seconds };
}

export function compareRuns(a: Run, b: Run): Pick<Comparison, 'verdict' | 'a' | 'b' | 'differences' | 'notes'> {
  const size = ({ differenceSeconds }: Difference): number =>
    differenceSeconds === null ? -1 : Math.abs(differenceSeconds);
  const ownSize = (difference: Difference): number => (difference.a ?? difference.b)!.seconds;
  const differences = [
    ...measuredDifferences({ a, b }),
    ...addonDifferences(a.profile.afterStart, b.profile.afterStart),
  ]
    .map((one) => ({ ...one, differenceSeconds: one.differenceSeconds && toMicroseconds(one.differenceSeconds) }))
    .sort((left, right) => size(right) - size(left) || ownSize(right) - ownSize(left));
  return { verdict: verdictOn(differences), a: described(a), b: described(b), differences, notes: caveats({ a, b }) };
}
