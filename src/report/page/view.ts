// The whole state of the page lives in the URL's fragment, so that a link or the Back button restores it.
import { useLayoutEffect, useState } from 'preact/hooks';

export const FACETS = ['program', 'verb', 'resource', 'client'] as const;

type Key =
  | (typeof FACETS)[number]
  | 'cluster'
  | 'stall'
  | 'from'
  | 'to'
  | 'search'
  | 'tab'
  | 'trace'
  | 'start'
  | 'phases'
  | `sort.${string}`;

export type View = Partial<Record<Key, string>>;

const listeners = new Set<() => void>();
const notify = (): void => listeners.forEach((listener) => listener());
const currentView = (): View => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

addEventListener('hashchange', notify);

/** `replace`: for changes that come in runs, such as typing, and should not each be a step in the history. */
export function changeView(change: View, replace = false): void {
  const entries = Object.entries({ ...currentView(), ...change }).filter(
    (entry): entry is [string, string] => !!entry[1],
  );
  history[replace ? 'replaceState' : 'pushState'](null, '', `#${new URLSearchParams(entries)}`);
  notify();
}

export function useView(): View {
  const [, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const listener = (): void => setHash(location.hash);
    listeners.add(listener);
    return () => listeners.delete(listener);
  }, []);
  return currentView();
}

/** Scrolls to a section and takes the keyboard along. */
export function goToSection(id: string): void {
  const section = document.getElementById(id);
  section?.scrollIntoView();
  section?.focus({ preventScroll: true });
}
