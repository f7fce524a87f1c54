import { hasMarker } from '../payload.js';
import { readPairs } from '../quoted.js';
import { RecordWalker } from '../records/walk.js';
import type { Wrapper } from '../wrapper.js';

const FIRST_KEY = /^[\w.]{1,64}=/;

/** `time="…" level=info msg="text" component=etcd`, as k0s writes the lines of its children. */
export const logfmt: Wrapper = {
  firstCharacter: /\w/,
  peel(line, peeler) {
    if (line.continues || !FIRST_KEY.test(line.text)) return undefined;
    const { pairs, end } = readPairs(line.text, 0);
    const holdsLine = 'level' in pairs || 'time' in pairs || hasMarker(line.text);
    if (!holdsLine || line.text.slice(end).trim() !== '') return undefined;
    // Those would be the relaying program's, and would make the record pass for its own JSON.
    const fields = { ...pairs, caller: undefined, level: undefined };
    return new RecordWalker(peeler).walk(fields, line) ? 'taken' : undefined;
  },
};
