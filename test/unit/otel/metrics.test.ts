import assert from 'node:assert/strict';
import { block, etcdTrace, get, range } from '../../support/logs.js';
import { run, runLines } from '../../support/run.js';

const REQUESTS = 'retrospan.apiserver.slow_request.duration';

describe('a metric series', () => {
  it('starts from zero, and has points only around its changes', async () => {
    const { points } = await runLines([1000, 2000, 16_000, 300_000].flatMap((ms) => get('pods/a/b', ms, ms + 600)));
    assert.deepEqual(
      points.filter(({ metric }) => metric === REQUESTS).map(({ atMs, count }) => [atMs / 1000, count]),
      [
        [0, 0],
        [15, 2],
        [30, 3],
        [300, 3],
        [315, 4],
      ],
    );
  });

  it('counts neither storage blocks nor read loops as requests', async () => {
    const { points } = await runLines(
      block('List etcd3', 'key:/pods', 0, 600),
      etcdTrace('linearizableReadLoop', '', 0, 600),
    );
    assert.deepEqual(
      points.filter(({ metric }) => metric.includes('slow_request')),
      [],
    );
  });

  it('is shared by no two logs, and is the same for one log under any name', async () => {
    const [first, second] = [range('pods/a/b', 0, 200), range('pods/a/b', 1000, 1200)];
    const idsOf = async (files) => [
      ...new Set((await run(files)).points.map(({ attributes }) => attributes['retrospan.source.id'])),
    ];
    const ids = await idsOf({ 'etcd-1.log': [first], 'etcd-2.log': [second] });
    assert.equal(ids.length, 2);
    assert.deepEqual(await idsOf({ 'other/name.txt': [first] }), [ids[0]]);
  });

  it('takes the overflow once there are too many, and the summary says so', async () => {
    const { points, summary } = await runLines(
      Array.from({ length: 2_050 }, (_, n) => get('pods/a/b', 1000 + n, 1600 + n, { client: `c${n}` })).flat(),
    );
    const final = points.filter(({ metric, count }) => metric === REQUESTS && count > 0);
    assert.equal(final.length, 2_001);
    assert.equal(final.find(({ attributes }) => attributes['otel.metric.overflow'])!.count, 50);
    assert.match(summary.notes.join(), /50 measurements went into its overflow series/);
  });
});

describe('shiftTo', () => {
  it('moves everything by one recorded offset, under new ids', async () => {
    const files = { 'a.log': get('pods/a/b', 0, 600) };
    const [plain, shifted] = [await run(files), await run(files, { shiftTo: '2024-05-07T10:00:01Z' })];
    assert.deepEqual(
      shifted.spans.map(({ startNs }) => startNs - 86_400_000_000_000n),
      plain.spans.map(({ startNs }) => startNs),
    );
    assert.deepEqual(
      shifted.points.map(({ atMs }) => atMs - 86_400_000),
      plain.points.map(({ atMs }) => atMs),
    );
    assert.equal(shifted.one('operation').attributes['retrospan.time_shift'], 86_400);
    assert.notEqual(shifted.one('operation').traceId, plain.one('operation').traceId);
    assert.equal(shifted.cluster.slowest[0]!.traceId, shifted.one('operation').traceId);
  });
});
