import { leadsToRecord } from '../payload.js';
import type { Wrapper } from '../wrapper.js';

const NAME = '[a-z][a-z0-9-]{0,62}';
const POD = '[a-z][a-z0-9.]{0,62}-[a-z0-9.-]{1,190}';
const ANNOUNCEMENT = new RegExp(`^[+-] (?:${NAME} )?[a-z0-9.-]{1,253} › ${NAME}\\s*$`);
const WITH_NAMESPACE = new RegExp(`^(?<namespace>${NAME}) (?<pod>${POD}) (?<container>${NAME})(?: |$)`);
const WITHOUT_NAMESPACE = new RegExp(`^(?<pod>${POD}) (?<container>${NAME})(?: |$)`);
const NOT_A_LINE = /^(?:[a-z]+ (?!\d)| *\|)/;

/** stern: `[NAMESPACE] POD CONTAINER text`, and its notices of pods that come and go. */
export const stern: Wrapper = {
  firstCharacter: /[a-z+]/,
  peel(line, peeler) {
    const { text } = line;
    if (ANNOUNCEMENT.test(text)) return 'taken';
    for (const form of [WITH_NAMESPACE, WITHOUT_NAMESPACE]) {
      const match = form.exec(text);
      if (!match) continue;
      const rest = text.slice(match[0].length);
      // More plain words before the record would make it a sentence, and a bar would make it compose's.
      if (peeler.confirmsPrefix(match[0].trimEnd(), !NOT_A_LINE.test(rest) && leadsToRecord(` ${rest}`))) {
        return line.strip(match[0].length, undefined, match.groups);
      }
    }
    return undefined;
  },
};
