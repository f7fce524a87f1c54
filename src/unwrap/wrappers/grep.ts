import { hasMarker } from '../payload.js';
import { labelsOfPath } from '../records/fields.js';
import type { Wrapper } from '../wrapper.js';

const PATH = String.raw`(?:[A-Z]:\\)?[\w./\\@+~=-]{1,1024}`;
const LINE_NUMBER = String.raw`(?!\d{4}-\d\d-\d\d[T ]|\d\d:\d\d:\d\d\W)\d{1,10}`;
/** The path must not end in the hour of a time, as it would on a line of context. */
const MATCH = new RegExp(String.raw`^(${PATH})(?<!\dT\d\d):(?:${LINE_NUMBER}:)?`);
const LOG_NAME = String.raw`(?:\.log|\.txt|\.json|\.out|messages|syslog)(?:\.\d{1,3}|\.\d{8}-\d{6}|-\d{8})?(?:\.gz)?`;
const CONTEXT = new RegExp(String.raw`^(${PATH}?${LOG_NAME})-(?:${LINE_NUMBER}-)?`);
const NUMBER_ONLY = new RegExp(String.raw`^${LINE_NUMBER}[:\t-]`);
const IS_LOG_NAME = new RegExp(`${LOG_NAME}$`);

/** `PATH:text` and `PATH:NUMBER:text`, with dashes on lines of context; and the bare numbers of grep -n and cat -n. */
export const grep: Wrapper = {
  firstCharacter: /[\w./~]/,
  peel(line, peeler) {
    const { text } = line;
    const number = NUMBER_ONLY.exec(text)?.[0];
    if (number) return peeler.confirmsPrefix('NUMBER:', hasMarker(text)) ? line.strip(number.length) : undefined;

    const [prefix, path = ''] = MATCH.exec(text) ?? CONTEXT.exec(text) ?? [];
    if (!prefix) return undefined;
    const isPath =
      IS_LOG_NAME.test(path) || (text[prefix.length] !== ' ' && peeler.confirmsPrefix(path, hasMarker(text)));
    return isPath ? line.strip(prefix.length, undefined, labelsOfPath(path)) : undefined;
  },
};
