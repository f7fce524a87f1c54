import type { ExportOptions } from './options.js';

const DEFAULT_RETRY_FOR_MS = 5 * 60_000;
const DEFAULT_TIMEOUT_MS = 10_000;
/** An endpoint that has never answered is most likely a mistake, and someone is waiting to hear so. */
const FIRST_ANSWER_MS = 4_500;
const SHORTEST_TIMEOUT_MS = 500;
const FIRST_BACKOFF_MS = 200;
const LONGEST_BACKOFF_MS = 10_000;
const LONGEST_WAIT_MS = 60 * 60_000;

/** Where one request stands. */
export interface Progress {
  failedTries: number;
  elapsedMs: number;
  /** Whether the endpoint has answered any request of this run. */
  everAnswered: boolean;
}

/** How long to wait for a reply, and how long between tries. It reads no clock. */
export class RetryPolicy {
  constructor(
    private readonly options: Pick<ExportOptions, 'retryForMs' | 'patient'>,
    private readonly chosenTimeoutMs?: number,
  ) {}

  timeoutMs(progress: Progress): number {
    if (this.chosenTimeoutMs !== undefined) return this.chosenTimeoutMs;
    if (!this.isDoubtful(progress)) return DEFAULT_TIMEOUT_MS;
    return Math.max(FIRST_ANSWER_MS - progress.elapsedMs, SHORTEST_TIMEOUT_MS);
  }

  /** Undefined when it is time to give up. */
  waitMs(progress: Progress, retryAfterMs = 0): number | undefined {
    const retryForMs = this.options.retryForMs ?? DEFAULT_RETRY_FOR_MS;
    const limitMs = this.isDoubtful(progress) ? Math.min(retryForMs, FIRST_ANSWER_MS) : retryForMs;
    const leftMs = limitMs - progress.elapsedMs;
    if (leftMs <= 0 || retryAfterMs > leftMs) return undefined;
    const ceilingMs = Math.min(FIRST_BACKOFF_MS * 2 ** (progress.failedTries - 1), LONGEST_BACKOFF_MS);
    const backoffMs = ceilingMs * (0.5 + Math.random() / 2);
    return Math.ceil(Math.min(Math.max(backoffMs, retryAfterMs), leftMs, LONGEST_WAIT_MS));
  }

  isDoubtful({ everAnswered }: Progress): boolean {
    return !everAnswered && !this.options.patient;
  }
}
