import assert from 'node:assert/strict';
import { MAX_RECORD_CHARS, MAX_WRITERS } from '../../../src/unwrap/limits.js';
import { pieces, wrapped } from '../../support/wrappers.js';
import { started, texts, unwrap } from './unwrap.js';

const KLOG = 'I0716 02:32:33.306584       1 controller.go:624] started';
const ZAP =
  '{"level":"warn","ts":"2024-07-16T02:32:33.1Z","caller":"wal/wal.go:845","msg":"slow fdatasync","took":"1s"}';
const CHUNK_CHARS = 65_536;

describe('holding lines back', () => {
  it('hands a whole line on at once', () => {
    const { unwrapper, lines } = started({ key: '' }, 41);
    for (const [index, text] of [KLOG, ZAP, wrapped([KLOG], ['docker']).trim()].entries()) {
      unwrapper.push(`${text}\n`);
      assert.deepEqual(
        [lines.at(-1)?.number, unwrapper.linesRead, unwrapper.heldFromLine],
        [41 + index, index + 1, undefined],
      );
    }
  });

  for (const [what, start, rest] of [
    ['a line without its end', KLOG, '\n'],
    ['a partial CRI line', `2024-07-16T02:32:33.1Z stderr P ${KLOG}\n`, '2024-07-16T02:32:33.1Z stderr F !\n'],
    ['unfinished JSON', `{\n${ZAP.slice(1, -1)}\n`, '}\n'],
  ] as const) {
    it(`names the first line of ${what} until it is whole`, () => {
      const { unwrapper, lines } = started();
      unwrapper.push(`${KLOG}\n${start}`);
      assert.deepEqual([unwrapper.heldFromLine, lines.length], [2, 1]);
      unwrapper.push(rest);
      assert.deepEqual([unwrapper.heldFromLine, lines[1]?.number], [undefined, 2]);
    });
  }
});

describe('cut input', () => {
  it('reports a JSON line that is cut anywhere, and reads the next', () => {
    for (let length = 10; length < ZAP.length; length++) {
      for (const next of [ZAP, KLOG]) {
        const result = unwrap(`${ZAP.slice(0, length)}\n${next}\n`);
        assert.deepEqual([texts(result), result.damage.map(([line]) => line)], [[next], [1]], ZAP.slice(0, length));
      }
    }
  });

  it('keeps the records before the cut in a document', () => {
    const result = unwrap(wrapped([KLOG, ZAP], ['cloudWatch']).slice(0, -40));
    assert.deepEqual([texts(result), result.damage.length], [[KLOG], 1]);
  });
});

describe('very long lines', () => {
  const record = `${KLOG} ${'x'.repeat(1000)}`;
  const records = Array<string>(Math.ceil((2.2 * MAX_RECORD_CHARS) / record.length)).fill(record);

  for (const [shape, text] of Object.entries({
    'a collapsed log': () => records.join(' '),
    'a JSON document': () => JSON.stringify({ events: records.map((message) => ({ message })) }),
    'a JSON string': () => JSON.stringify({ log: records.join('\n') }),
  })) {
    it(`streams ${shape}`, () => {
      const { unwrapper, lines, damage } = started();
      for (const chunk of pieces(text(), CHUNK_CHARS)) unwrapper.push(chunk);
      assert.ok(lines.length > records.length * 0.8);
      unwrapper.end();
      assert.deepEqual([lines.length, damage], [records.length, []]);
      assert.ok(lines.every((line) => line.text === record && line.number === 1));
    });
  }
});

describe('limits', () => {
  const tooLong = 'x'.repeat(MAX_RECORD_CHARS * 2.5);
  for (const [what, text, cause] of [
    ['a line', () => `${KLOG} ${tooLong}`, /limit of 8 MiB/],
    ['a split line', () => wrapped([tooLong], ['criPartial']), /limit of 8 MiB/],
    ['JSON nesting', () => '{"a":'.repeat(100_000), /limit of 128 levels/],
    ['complete JSON nesting', () => `${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}`, /limit of 128 levels/],
    ['wrappers', () => wrapped([KLOG], Array<string>(17).fill('kubectlPrefix')), /more than 16 wrappers/],
  ] as const) {
    it(`refuses ${what} past its limit, and goes on`, () => {
      const result = unwrap(pieces(`${text()}\n${KLOG}\n`, CHUNK_CHARS));
      assert.deepEqual([texts(result), result.damage.length], [[KLOG], 1]);
      assert.match(result.damage[0]![1], cause);
    });
  }

  it('bounds the number of origins, and says so once', () => {
    const result = unwrap(Array.from({ length: MAX_WRITERS + 5 }, (_, i) => `[pod/p${i}/c] ${KLOG}\n`));
    assert.equal(new Set(result.lines.map(({ origin }) => origin)).size, MAX_WRITERS + 1);
    assert.deepEqual([result.lines.length, result.damage.length], [MAX_WRITERS + 5, 1]);
  });
});
