import type { Wrapper } from '../wrapper.js';

/** Indentation varies from line to line, so it does not count as a level of wrapping. */
export const indent: Wrapper = {
  firstCharacter: /[ \t\r\f\v]/,
  peel(line) {
    line.text = line.text.trimStart();
    return 'peeled';
  },
};
