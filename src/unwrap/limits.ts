/** One record, however it was split or wrapped. etcd refuses requests over 1.5 MiB, and an audit event may hold two. */
export const MAX_RECORD_CHARS = 8 * 2 ** 20;
export const RECORD_TOO_LONG = `a record past the limit of ${MAX_RECORD_CHARS / 2 ** 20} MiB was left out`;

export const MAX_WRAPPER_DEPTH = 16;
export const MAX_JSON_DEPTH = 128;

/** What a JSON document may hold, besides the records that have already been handed on. */
export const MAX_JSON_HELD_CHARS = 64 * 2 ** 20;

/** Pods, hosts and programs that one file can tell apart. */
export const MAX_WRITERS = 10_000;

/** How far into a line a record is looked for, behind a prefix that no wrapper knows. */
export const MAX_UNKNOWN_PREFIX_CHARS = 4096;
export const MAX_UNKNOWN_PREFIX_WORDS = 48;
