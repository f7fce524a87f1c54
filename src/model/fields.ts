/**
 * A list of `key:value` pairs. It stays one text, since cutting out each value, and later encoding each, would take
 * longer than all else that is done with a block.
 */
export interface Fields {
  /** Lists of one layout mostly share this array, so that what follows from it can be remembered. */
  readonly keys: readonly string[];
  /** `key:value,key:value`. Nothing in it is escaped. */
  readonly text: string;
  /** Where in the text each value ends. */
  readonly ends: readonly number[];
}

export type FieldPair = readonly [key: string, value: string];

export const NO_FIELDS: Fields = { keys: [], text: '', ends: [] };

export function fieldsFrom(pairs: readonly FieldPair[]): Fields {
  if (pairs.length === 0) return NO_FIELDS;
  let end = -1;
  return {
    keys: pairs.map(([key]) => key),
    text: pairs.map(([key, value]) => `${key}:${value}`).join(','),
    ends: pairs.map(([key, value]) => (end += key.length + value.length + 2)),
  };
}

export function valueStart({ keys, ends }: Fields, index: number): number {
  return (index > 0 ? ends[index - 1]! + 2 : 1) + keys[index]!.length;
}

export function valueAt(fields: Fields, index: number): string {
  return fields.text.slice(valueStart(fields, index), fields.ends[index]);
}

export function fieldOf(fields: Fields, key: string): string | undefined {
  const { keys } = fields;
  for (let index = 0; index < keys.length; index++) if (keys[index] === key) return valueAt(fields, index);
  return undefined;
}

export function pairsOf(fields: Fields): FieldPair[] {
  return fields.keys.map((key, index) => [key, valueAt(fields, index)]);
}
