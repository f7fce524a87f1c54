import type { LogLine, Origin } from '../../../src/model/line.js';
import { Unwrapper } from '../../../src/unwrap/unwrapper.js';

export interface Unwrapped {
  unwrapper: Unwrapper;
  lines: LogLine[];
  damage: [line: number, cause: string][];
}

/** An unwrapper that is still open, and what it has handed on. */
export function started(origin: Origin = { key: 'file' }, firstLineNumber = 1): Unwrapped {
  const lines: LogLine[] = [];
  const damage: Unwrapped['damage'] = [];
  const sink = {
    line: ({ text, number, origin, wrapperStamp }: LogLine) => lines.push({ text, number, origin, wrapperStamp }),
    damage: (...args: [number, string]) => damage.push(args),
  };
  return { unwrapper: new Unwrapper(origin, sink, firstLineNumber), lines, damage };
}

export function unwrap(chunks: string | readonly string[], origin?: Origin): Unwrapped {
  const result = started(origin);
  for (const chunk of typeof chunks === 'string' ? [chunks] : chunks) result.unwrapper.push(chunk);
  result.unwrapper.end();
  return result;
}

export const texts = ({ lines }: Unwrapped): string[] => lines.map(({ text }) => text);
