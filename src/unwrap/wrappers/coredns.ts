import type { Wrapper } from '../wrapper.js';

const PREFIX = /^\[(?:INFO|WARNING|ERROR)\] plugin\/kubernetes: (?=Trace\[)/;

/** CoreDNS puts this before a block's first line only, so it must not change the origin or count as a level. */
export const coreDns: Wrapper = {
  firstCharacter: /\[/,
  peel(line) {
    const prefix = PREFIX.exec(line.text)?.[0];
    if (!prefix) return undefined;
    line.text = line.text.slice(prefix.length);
    return 'peeled';
  },
};
