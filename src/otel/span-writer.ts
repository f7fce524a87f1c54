import type { Id, SpanRef } from '../model/id.js';
import type { Link } from '../model/operation.js';
import type { Stream } from '../model/source.js';
import type { Micros } from '../model/time.js';

/** The span that `begin` opens. One object is filled again and again, so a writer must not keep it. */
export interface SpanHead {
  stream: Stream;
  traceId: Id;
  id: Id;
  part: number;
  parentId: Id | undefined;
  parentPart: number;
  name: string;
  isServer: boolean;
  /** The start is `offsetNs` after `anchorUs`. */
  anchorUs: Micros;
  offsetNs: number;
  durationNs: number;
}

/**
 * Takes spans piece by piece, so that an encoder can write bytes with no object in between. Attributes come before
 * links, and an undefined value is left out.
 */
export interface SpanWriter {
  begin(head: SpanHead): void;
  /** A value from a small set, which is worth encoding once. */
  label(name: string, value: string | undefined): void;
  text(name: string, value: string | undefined): void;
  integer(name: string, value: number | undefined): void;
  seconds(name: string, durationNs: number | undefined): void;
  flag(name: string, value: boolean | undefined): void;
  list(name: string, values: readonly number[] | readonly string[]): void;
  link(target: SpanRef, reason: Link['reason']): void;
  end(error: string | undefined): void;
}
