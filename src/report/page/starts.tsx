import type { JSX } from 'preact';
import { criticalPath } from '../critical-path.js';
import type { ActivityView, ClusterReport } from '../data.js';
import { dayWithin, duration, timeOf, whole } from './format.js';
import { Section } from './frame.js';
import { changeView, useView } from './view.js';
import { Key, Waterfall, type Bar } from './waterfall.js';

/** Dozens of caches sync in a blink, and would bury the phases that matter. */
const BRIEF_SHARE = 0.02;
const FEW_PHASES = 12;

const titleOf = ({ kind, name, program }: ActivityView): string =>
  kind === 'after_start' ? `add-ons after ${program} started` : name;

function barsOf(start: ActivityView): (Bar & { isBrief: boolean })[] {
  const critical = start.kind === 'after_start' ? new Set() : criticalPath(start);
  const lookOf = (view: ActivityView): Bar['look'] => {
    if (critical.has(view)) return 'critical';
    if (view.kind === 'webhook_outage') return 'warn';
    return view.kind === 'phase' || view.kind === 'silence' ? 'plain' : 'apiserver';
  };
  const walk = (view: ActivityView, depth: number): (Bar & { isBrief: boolean })[] => {
    const { ms, timing, children, incomplete, file, line } = view;
    const offsetMs = view.startMs - start.startMs;
    const isMinor = (view.kind === 'phase' || view.kind === 'addon') && !critical.has(view) && !incomplete;
    const bar = {
      name: titleOf(view),
      depth,
      stretches: [[offsetMs, offsetMs + ms] as [number, number]],
      ms,
      timing,
      look: lookOf(view),
      isHeading: children.length > 0,
      tags: [critical.has(view) && 'critical', incomplete && 'never finished'],
      detail: `${file}:${line}`,
      isBrief: isMinor && ms < BRIEF_SHARE * start.ms,
    };
    return [bar, ...children.flatMap((child) => walk(child, depth + 1))];
  };
  return walk(start, 0);
}

const START_KEY = [
  ['critical', 'critical path: each phase is the last to end before the next began (inferred)'],
  ['plain', 'ran beside it'],
  ['plain unsure', '≈ estimated'],
] as const;
const ADDON_KEY = [['apiserver unsure', '≈ inferred: from one landmark in the log to the next']] as const;

export function Starts({ cluster }: { cluster: ClusterReport }): JSX.Element {
  const view = useView();
  const { starts, summary } = cluster;
  const start = starts[Number(view.start)] ?? starts[0]!;
  const bars = barsOf(start);
  const briefCount = bars.length > FEW_PHASES ? bars.filter(({ isBrief }) => isBrief).length : 0;
  const showsAll = view.phases === 'all' || briefCount === 0;
  const keptCount = starts.filter(({ kind }) => kind !== 'after_start').length;
  const about =
    keptCount < summary.startCount ? `The first ${whole(keptCount)} of ${whole(summary.startCount)} starts` : '';
  return (
    <Section id="starts" title="Start-up" about={about}>
      <div class="card">
        <div class="filters">
          <select
            aria-label="Which start"
            class="long"
            value={starts.indexOf(start)}
            onChange={({ currentTarget }) => changeView({ start: currentTarget.value })}
          >
            {starts.map((one, index) => (
              <option value={index}>
                {dayWithin(cluster, one.startMs) + timeOf(one.startMs)} · {titleOf(one)} · {duration(one.ms)}
              </option>
            ))}
          </select>
          {starts.length > 1 && <span class="muted">{starts.length - 1} more to choose</span>}
          {briefCount > 0 && (
            <label>
              <input
                type="checkbox"
                checked={showsAll}
                onChange={() => changeView({ phases: showsAll ? '' : 'all' })}
              />
              Show {briefCount} brief ones too
            </label>
          )}
        </div>
        <Waterfall label="Start-up" bars={bars.filter(({ isBrief }) => showsAll || !isBrief)} />
        <Key items={start.kind === 'after_start' ? ADDON_KEY : START_KEY} />
      </div>
    </Section>
  );
}
