const FLAGS = [
  // A log's first records wait for its year. V8 would conclude that all records live long, and spend a fifth of the run
  // collecting them from the old generation.
  '--no-allocation-site-pretenuring',
  // With its default budget for inlining, the compiler takes a fifth of a run of seconds, from cores that are busy.
  '--max-inlined-bytecode-size-cumulative=250',
  // So are the cores that would help to collect garbage. Few records survive, and fewer collections copy them less.
  '--no-parallel-scavenge',
  '--no-minor-gc-task',
  '--semi-space-growth-factor=16',
];

/** Once a flag has changed, Node compiles its own modules anew. By this time, both threads have loaded them. */
const LOADED_AFTER_MS = 180;

/** Only the command does this: the flags hold for the whole process. */
export function tuneEngineForLongRuns(): void {
  setTimeout(() => {
    const { setFlagsFromString } = process.getBuiltinModule('node:v8');
    for (const flag of FLAGS) setFlagsFromString(flag);
  }, LOADED_AFTER_MS).unref();
}
