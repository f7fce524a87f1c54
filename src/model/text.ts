/** A copy that does not keep alive the larger string that it was sliced from. */
export function detached(text: string): string {
  return ` ${text}`.slice(1);
}

export function clipped(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1)}…`;
}

/** Log text made safe for a terminal: control characters and direction overrides become escapes. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Loading Intl for this would take longer than converting a small log. */
export const withCommas = (count: number): string => String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${withCommas(count)} ${count === 1 ? noun : plural}`;
}

const MAX_MEMO_ENTRIES = 5_000;

/** Remembers a function's results for texts that recur, without growing with those that don't. */
export function memoized<T>(compute: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    let result = results.get(text);
    if (result === undefined) {
      if (results.size >= MAX_MEMO_ENTRIES) results.clear();
      const key = detached(text);
      results.set(key, (result = compute(key)));
    }
    return result;
  };
}

/** One shared copy of a recurring name. V8 compares a string that has been a property key by its address. */
export const interned = memoized((text) => Object.keys({ [text]: 0 })[0]!);
