import { pairsOf, valueAt, type Fields } from '../model/fields.js';
import type { Operation } from '../model/operation.js';
import { redactText } from './free-text.js';
import type { Pseudonym } from './pseudonyms.js';

type Replacement = readonly [printed: string, redacted: string];

function* fieldReplacements(printed: Fields, redacted: Fields): Generator<Replacement> {
  for (const [index, [key, value]] of pairsOf(printed).entries())
    yield [`${key}:${value}`, `${key}:${valueAt(redacted, index)}`];
}

/** What the parser understood of the text, in the order in which it is printed. */
function* replacements(original: Operation, copy: Operation): Generator<Replacement> {
  const quote = original.api ? '"' : "'";
  if (original.api && copy.api) {
    yield [`"${original.printedName}"`, `"${copy.printedName}"`];
    yield* fieldReplacements(original.api.fields, copy.api.fields);
  }
  for (const [index, part] of original.parts.entries()) {
    const { name, fields } = copy.parts[index]!;
    // Up to 1.18, steps are printed without quotes.
    const isQuoted = original.text!.includes(quote + part.name + quote);
    yield isQuoted ? [quote + part.name + quote, quote + name + quote] : [`] ${part.name}`, `] ${name}`];
    yield* fieldReplacements(part.fields, fields);
  }
}

/** An operation's log text, with the same pseudonyms as in its redacted copy. All else in it counts as free text. */
export function redactRawLines(text: string, original: Operation, copy: Operation, pseudonym: Pseudonym): string {
  let [result, done] = ['', 0];
  for (const [printed, redacted] of replacements(original, copy)) {
    const at = text.indexOf(printed, done);
    if (at < 0) continue;
    result += redactText(text.slice(done, at), pseudonym) + redacted;
    done = at + printed.length;
  }
  return result + redactText(text.slice(done), pseudonym);
}
