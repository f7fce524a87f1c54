import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { apiserverBoot, get, range } from '../../support/logs.js';
import { assertNear, convertPaths, folderWith, run, runLines } from '../../support/run.js';

/** A 600 ms request with one step, at wall times given as `MMDD hh:mm:ss.mmm`. */
function wallBlock(date: string, start: string, end: string, prefix = '') {
  const trace = `Trace[${start.replace(/\D/g, '')}]: `;
  return [
    `I${end}040       1 trace.go:236] ${trace}"Get" url:/api/v1/pods (${date} ${start}) (total time: 600ms):`,
    `${trace}---"Step" 599ms (${end.slice(5)})`,
    `${trace}[600ms] [600ms] END`,
  ].map((line) => prefix + line);
}

describe('the year of a klog line', () => {
  it('comes from a later trace header, even against --year', async () => {
    const { one } = await run({ 'a.log': [apiserverBoot(0), get('pods/a/b', 9000, 9600)] }, { year: 2020 });
    assert.equal(one('bootstrap').start, '2024-05-06T10:00:00.000Z');
  });

  it('is the year before for December lines ahead of a January header', async () => {
    const boot = apiserverBoot(0).map((line) => line.replace('I0506 10:00', 'I1231 23:59'));
    const { one } = await runLines(boot, wallBlock('01-Jan-2025', '00:00:01.000', '0101 00:00:01.600'));
    assert.equal(one('bootstrap').start, '2024-12-31T23:59:00.000Z');
  });

  it('does not put a line after one that is months below it', async () => {
    const boot = apiserverBoot(0).map((line) => line.replace('I0506', 'I0110'));
    const { one } = await runLines(boot, wallBlock('20-Sep-2021', '12:00:00.000', '0920 12:00:00.600'));
    assert.equal(one('bootstrap').start.slice(0, 10), '2021-01-10');
  });

  it('comes from --year, else other logs, else the date of the file, and the summary says which', async () => {
    const folder = folderWith({ 'a.log': apiserverBoot(0), 'etcd.log': [range('pods/a/b', 0, 200)] });
    const [log, other] = [join(folder, 'a.log'), join(folder, 'etcd.log')];
    utimesSync(log, new Date('2022-01-10'), new Date('2022-01-10'));
    const cases = [
      [await convertPaths([log, other], { year: 2019 }), '2019', /2019, from --year/],
      [await convertPaths([log, other]), '2024', /2024, going by the other logs/],
      [await convertPaths([log]), '2021', /2021, going by the file's date/],
    ] as const;
    for (const [{ one, cluster }, year, note] of cases) {
      assert.equal(one('bootstrap').start.slice(0, 4), year);
      assert.match(cluster.assumptions.join(), note);
    }
  });
});

describe('a time without a zone', () => {
  it('crosses midnight and New Year inside a block', async () => {
    const { one } = await runLines(wallBlock('31-Dec-2024', '23:59:59.700', '0101 00:00:00.300'));
    assert.equal(one('operation').start, '2024-12-31T23:59:59.700Z');
    assertNear(one('step').toMs - one('operation').fromMs, 600);
  });

  it('follows a clock that is put back, even inside a block', async () => {
    const day = '27-Oct-2024';
    const lines = [
      wallBlock(day, '02:30:00.000', '1027 02:30:00.600'),
      wallBlock(day, '02:59:59.700', '1027 02:00:00.300'),
      wallBlock(day, '02:10:00.000', '1027 02:10:00.600'),
    ];
    const { all } = await run({ 'a.log': lines }, { timezone: 'Europe/Berlin' });
    assert.deepEqual(
      all('operation').map(({ start }) => start.slice(11)),
      ['00:30:00.000Z', '00:59:59.700Z', '01:10:00.000Z'],
    );
    assertNear(all('step')[1]!.toMs - all('operation')[1]!.fromMs, 600);
  });

  it('follows a clock that is put forward inside a block', async () => {
    const { one } = await run(
      { 'a.log': wallBlock('31-Mar-2024', '01:59:59.700', '0331 03:00:00.300') },
      { timezone: 'Europe/Berlin' },
    );
    assert.equal(one('operation').start, '2024-03-31T00:59:59.700Z');
  });

  it("takes its zone from the wrapper's moment, not from the wrapper's offset", async () => {
    const { one, cluster } = await runLines(
      wallBlock('06-May-2024', '15:30:00.000', '0506 15:30:00.600', '2024-05-06T06:00:00.600100000-04:00 '),
    );
    assert.equal(one('operation').start, '2024-05-06T10:00:00.000Z');
    assert.match(cluster.assumptions.join(), /UTC\+05:30/);
  });

  it('ignores a wrapper that stamped it long afterwards', async () => {
    const prefix = '2024-05-06T12:00:00.600000000Z ';
    const { all } = await runLines(
      wallBlock('06-May-2024', '09:53:00.000', '0506 09:53:00.600', prefix),
      wallBlock('06-May-2024', '10:00:00.000', '0506 10:00:00.600', prefix),
    );
    assert.deepEqual(
      all('operation').map(({ start }) => start.slice(11, 16)),
      ['09:53', '10:00'],
    );
  });

  it('takes the zone of zoned lines that come later in the same log', async () => {
    const { one } = await runLines(get('pods/a/b', 0, 600), range('jobs/a/b', 5000, 5200).replaceAll('Z"', '+0200"'));
    assert.equal(one('Get pods').start, '2024-05-06T08:00:00.000Z');
  });

  it('is refused with an unknown --timezone', async () => {
    await assert.rejects(
      run({ 'a.log': get('pods/a/b', 0, 600) }, { timezone: 'Mars/Olympus' }),
      /unknown time zone "Mars\/Olympus"/,
    );
  });
});
