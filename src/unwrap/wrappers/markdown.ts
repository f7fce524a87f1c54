import { hasMarker } from '../payload.js';
import type { Wrapper } from '../wrapper.js';

const FENCE = /^(?:`{3,8}|~{3,8})[\w-]{0,20}\s*$/;
const QUOTE_OR_BULLET = /^(?:(?:> ?){1,8}|[*-] )/;
const CODE_SPAN = /^`{1,3}/;

/** Fences, quotations, list items and code spans. Old minikube releases put a bullet before every line. */
export const markdown: Wrapper = {
  firstCharacter: /[>*`~-]/,
  peel(line) {
    if (FENCE.test(line.text)) return 'taken';
    const prefix = QUOTE_OR_BULLET.exec(line.text)?.[0];
    if (prefix) return line.strip(prefix.length);
    const ticks = CODE_SPAN.exec(line.text)?.[0];
    if (!ticks || !hasMarker(line.text)) return undefined;
    const text = line.text.trimEnd();
    line.text = text.slice(ticks.length, text.endsWith(ticks) ? -ticks.length : undefined);
    return 'peeled';
  },
};
