// Where an operation's time went. The collector and the page share this, so that their totals agree.
import { OTHERS, type NamedTally, type Span, type Tally } from './data.js';

export const UNACCOUNTED = '(unaccounted)';

export type Stretch = [fromMs: number, toMs: number];

/** The spans under `spans[index]`. */
function spansBeneath(spans: readonly Span[], index: number): Span[] {
  let end = index + 1;
  while (end < spans.length && spans[end]!.depth > spans[index]!.depth) end++;
  return spans.slice(index + 1, end);
}

const lengthOf = (stretches: readonly Stretch[]): number => stretches.reduce((sum, [from, to]) => sum + to - from, 0);

function without(stretches: readonly Stretch[], { offsetMs, ms }: Span): Stretch[] {
  const rest: Stretch[] = [];
  for (const [from, to] of stretches) {
    if (from < offsetMs) rest.push([from, Math.min(to, offsetMs)]);
    if (to > offsetMs + ms) rest.push([Math.max(from, offsetMs + ms), to]);
  }
  return rest;
}

/** The parts of a span that nothing beneath it covers. */
export function gapsOf(spans: readonly Span[], index: number): Stretch[] {
  const { offsetMs, ms } = spans[index]!;
  return spansBeneath(spans, index).reduce<Stretch[]>(without, [[offsetMs, offsetMs + ms]]);
}

/** Leaves out joined requests with all beneath them, as those have totals of their own. */
function ownSpans(spans: readonly Span[], index: number): Span[] {
  let skipBelow = Infinity;
  return spansBeneath(spans, index).filter(({ depth, group }) => {
    if (depth > skipBelow) return false;
    skipBelow = group === undefined ? Infinity : depth;
    return group === undefined;
  });
}

/** Adds to a tally by name. A name that finds no room goes under OTHERS. */
export function tallyIn(tallies: NamedTally[], name: string, more: Tally, hasRoom = true): void {
  const tally = tallies.find((other) => other.name === name);
  if (tally) addTo(tally, more);
  else if (hasRoom) tallies.push({ name, count: more.count, totalMs: more.totalMs, maxMs: more.maxMs });
  else tallyIn(tallies, OTHERS, more);
}

export function addTo(tally: Tally, { count, totalMs, maxMs }: Tally): void {
  tally.count += count;
  tally.totalMs += totalMs;
  tally.maxMs = Math.max(tally.maxMs, maxMs);
}

export const once = (ms: number): Tally => ({ count: 1, totalMs: ms, maxMs: ms });

/** Each instant counts for the shortest span that covers it, so the steps add up to the operation's length. */
export function breakDown(spans: readonly Span[], index: number): { steps: NamedTally[]; webhooks: NamedTally[] } {
  const root = spans[index]!;
  const own = ownSpans(spans, index).sort((a, b) => a.ms - b.ms || b.depth - a.depth);
  const [steps, webhooks]: [NamedTally[], NamedTally[]] = [[], []];
  let rest: Stretch[] = [[root.offsetMs, root.offsetMs + root.ms]];
  for (const span of own) {
    const beforeMs = lengthOf(rest);
    rest = without(rest, span);
    const ms = beforeMs - lengthOf(rest);
    if (ms > 0) tallyIn(steps, span.name, once(ms));
  }
  if (lengthOf(rest) > 0) tallyIn(steps, UNACCOUNTED, once(lengthOf(rest)));
  for (const { webhook, ms } of [root, ...own]) if (webhook !== undefined) tallyIn(webhooks, webhook, once(ms));
  return { steps, webhooks };
}
