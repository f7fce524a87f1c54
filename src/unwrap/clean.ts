/* eslint-disable no-control-regex -- control characters are what this file removes */

const DIRT = ['\x1b', '\0', '\uFFFD', '\uFEFF', '\u00A0', '\u200B', 'Â', '┬'];
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\)|\([0-B])?/g;
/** µ as Latin-1, or as UTF-8 that Windows read in one of its code pages. Dropping it would turn µs into s. */
const BROKEN_MICRO_SIGN = /(?<=\d)(?:\uFFFD{1,2}|Âµ|┬[╡Á])(?=s)/g;
const INVISIBLE = /[\0\uFFFD\uFEFF\u200B]+/g;

/** Far cheaper than `cleaned`, so it can be asked of a whole chunk. */
export function needsCleaning(text: string): boolean {
  for (const character of DIRT) if (text.includes(character)) return true;
  return false;
}

/** Takes out what terminals, browsers and broken encodings put in. */
export function cleaned(text: string): string {
  if (!needsCleaning(text)) return text;
  return text
    .replace(ESCAPE_SEQUENCE, '')
    .replace(BROKEN_MICRO_SIGN, 'µ')
    .replace(INVISIBLE, '')
    .replaceAll('\u00A0', ' ');
}
