import { warn } from './stderr.js';

/** Aborts at the first Ctrl-C or SIGTERM, so that the run can account for itself. A second one ends it at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    if (controller.signal.aborted) process.exit(1);
    warn('stopping; press Ctrl-C again to quit at once');
    controller.abort();
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
  return controller.signal;
}
