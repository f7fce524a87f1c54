import assert from 'node:assert/strict';
import { RetryPolicy } from '../../../src/export/retry.js';

const after = (elapsedMs: number, everAnswered: boolean, failedTries = 1) => ({ elapsedMs, everAnswered, failedTries });

describe('the retry policy', () => {
  const batch = new RetryPolicy({});

  it('gives an endpoint that has never answered under five seconds', () => {
    assert.ok(batch.timeoutMs(after(0, false)) <= 5000);
    assert.ok(batch.waitMs(after(4000, false, 9))! + batch.timeoutMs(after(4500, false)) <= 1000);
    assert.equal(batch.waitMs(after(4500, false)), undefined);
  });

  it('retries for five minutes once the endpoint has answered', () => {
    assert.equal(batch.timeoutMs(after(0, true)), 10_000);
    assert.equal(batch.waitMs(after(299_000, true, 30)), 1000);
    assert.equal(batch.waitMs(after(300_000, true, 30)), undefined);
  });

  it('doubles its waits, with jitter, up to ten seconds', () => {
    for (const [failedTries, ceilingMs] of [
      [1, 200],
      [2, 400],
      [5, 3200],
      [5000, 10_000],
    ] as const) {
      const waits = Array.from({ length: 50 }, () => batch.waitMs(after(0, true, failedTries))!);
      assert.ok(waits.every((waitMs) => waitMs >= ceilingMs / 2 && waitMs <= ceilingMs));
      assert.ok(new Set(waits).size > 1);
    }
  });

  it('waits as long as the backend asks', () => {
    assert.equal(batch.waitMs(after(0, true), 30_000), 30_000);
  });

  it('never gives up in a live mode', () => {
    assert.ok(new RetryPolicy({ patient: true, retryForMs: Infinity }).waitMs(after(1e12, false, 1e6)));
  });

  it('keeps to a timeout that the user chose, even for the first request', () => {
    assert.equal(new RetryPolicy({}, 60_000).timeoutMs(after(0, false)), 60_000);
  });
});
