import type { JSX } from 'preact';
import type { Group } from '../data.js';
import { whole } from './format.js';
import { FACETS, changeView, useView, type View } from './view.js';

type Facet = (typeof FACETS)[number];

const CLEARED: View = { program: '', verb: '', resource: '', client: '', search: '', from: '', to: '' };

/** The values that the other filters leave, with how often each occurs in the whole log. */
function choicesOf(groups: readonly Group[], facet: Facet, view: View): [string, number][] {
  const counts = new Map(view[facet] ? [[view[facet], 0]] : []);
  for (const group of groups) {
    if (group[facet] && FACETS.every((other) => other === facet || !view[other] || view[other] === group[other]))
      counts.set(group[facet], (counts.get(group[facet]) ?? 0) + group.count);
  }
  return [...counts].sort((a, b) => b[1] - a[1]);
}

export function Filters({ groups }: { groups: readonly Group[] }): JSX.Element {
  const view = useView();
  return (
    <div class="filters" role="search">
      {FACETS.map((facet) => (
        <select
          aria-label={`Filter by ${facet}`}
          class={view[facet] ? 'active' : ''}
          value={view[facet] ?? ''}
          onChange={({ currentTarget }) => changeView({ [facet]: currentTarget.value })}
        >
          <option value="">Any {facet}</option>
          {choicesOf(groups, facet, view).map(([value, count]) => (
            <option key={value} value={value}>
              {value} ({whole(count)})
            </option>
          ))}
        </select>
      ))}
      <input
        type="search"
        aria-label="Search"
        placeholder="Audit id, key or any log text"
        class={view.search ? 'active' : ''}
        value={view.search ?? ''}
        onInput={({ currentTarget }) => changeView({ search: currentTarget.value }, true)}
      />
      <button disabled={!Object.keys(CLEARED).some((key) => key in view)} onClick={() => changeView(CLEARED)}>
        Clear filters
      </button>
    </div>
  );
}
