import { spanIdHex, traceIdHex } from '../../model/id.js';
import { SECOND_NS } from '../../model/time.js';
import { unitOf } from '../instruments.js';
import type { Exemplar } from '../series.js';
import { jsonAttributes, jsonString, jsonTime, wrapped } from './json-common.js';
import type { PointSyntax } from './points.js';

const CUMULATIVE = '"aggregationTemporality":2';

function exemplarText({ atUs, seconds, traceId, id, part }: Exemplar): string {
  return `"exemplars":[{"timeUnixNano":${jsonTime(atUs)},"asDouble":${seconds},"traceId":"${traceIdHex(traceId)}","spanId":"${spanIdHex(id, part)}"}],`;
}

export const JSON_POINTS: PointSyntax = {
  metric(instrument, points) {
    const { name, description, bounds } = instrument;
    const data = bounds ? `"histogram":{${CUMULATIVE}` : `"sum":{${CUMULATIVE},"isMonotonic":true`;
    const head = `{"name":"${name}","description":${jsonString(description)},"unit":"${unitOf(instrument)}",${data},"dataPoints":[`;
    return wrapped(head, [points], ']}}');
  },

  constantPart: ({ attributes, instrument: { bounds } }) =>
    Buffer.from(`${bounds ? `"explicitBounds":[${bounds.join(',')}],` : ''}${jsonAttributes(attributes)}},`),

  point(out, { instrument, startUs, count, sumNs, bucketCounts, exemplar }, atUs, constantPart) {
    const value = instrument.bounds
      ? `"count":"${count}","sum":${sumNs / SECOND_NS},"bucketCounts":["${bucketCounts.join('","')}"],`
      : `"asInt":"${count}",`;
    const times = `"startTimeUnixNano":${jsonTime(startUs)},"timeUnixNano":${jsonTime(atUs)}`;
    out.utf8(`{${times},${value}${exemplar ? exemplarText(exemplar) : ''}`);
    out.raw(constantPart);
  },
};
