import type { RequestListener } from 'node:http';
import { SIGNALS } from '../export/options.js';
import type { Status } from './run.js';

/** A step takes well under a second, unless a disk hangs. */
const STUCK_MS = 120_000;

/** One of the run's own metrics. A name that ends in `_total` is a counter's. */
export interface OwnMetric {
  name: string;
  help: string;
  /** One value, or one for each set of labels. */
  values: number | [labels: string, value: number][];
}

function metricsOf(status: Status): OwnMetric[] {
  const bySignal = (field: keyof Status['items']['traces']): OwnMetric['values'] =>
    SIGNALS.map((signal) => [`signal="${signal}"`, status.items[signal][field]]);
  const rows: [string, OwnMetric['values'], string][] = [
    [
      'lag_seconds',
      Math.round(status.lagMs) / 1000,
      'How long the oldest unread line or unacknowledged request has waited',
    ],
    ['lag_bytes', status.unreadBytes, 'Bytes known to be unread'],
    ['lines_read_total', status.linesRead, 'Lines read, counting those that a restart reads again'],
    ['lines_skipped_total', status.linesSkipped, 'Lines that no control-plane logger wrote'],
    ['records_damaged_total', status.damagedRecords, 'Records that were cut off or could not be parsed'],
    ['records_duplicate_total', status.duplicateRecords, 'Records that came twice and were counted once'],
    ['read_failures_total', status.readFailures, 'Files or parts of the spool that could not be read whole'],
    ['items_exported_total', bySignal('exported'), 'Spans and metric points that were acknowledged'],
    ['items_retried_total', bySignal('retried'), 'Spans and metric points that were sent again, once for each try'],
    ['items_refused_total', bySignal('refused'), 'Spans and metric points that a backend refused for good'],
    ['outbox_bytes', status.outboxBytes, 'Size of the requests that await acknowledgement'],
    ['outbox_requests', status.outboxRequests, 'Requests that await acknowledgement'],
  ];
  return rows.map(([name, values, help]) => ({ name, help, values }));
}

function prometheusText(metrics: readonly OwnMetric[]): string {
  const lines = metrics.flatMap(({ name: ending, help, values }) => {
    const name = `retrospan_live_${ending}`;
    const samples =
      typeof values === 'number'
        ? [`${name} ${values}`]
        : values.map(([labels, value]) => `${name}{${labels}} ${value}`);
    return [`# HELP ${name} ${help}`, `# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}`, ...samples];
  });
  return `${lines.join('\n')}\n`;
}

/** Serves `/healthz`, `/readyz` and `/metrics`. A backend's outage never fails `/healthz`: a restart would not help. */
export function healthListener(
  run: { readonly status: Status },
  moreMetrics: () => OwnMetric[] = () => [],
): RequestListener {
  const answer = (path: string | undefined): [status: number, text: string] => {
    const { status } = run;
    if (path === '/metrics') return [200, prometheusText([...metricsOf(status), ...moreMetrics()])];
    if (path !== '/healthz' && path !== '/readyz') return [404, 'the paths are /healthz, /readyz and /metrics\n'];
    if (status.sinceStepMs > STUCK_MS) return [503, 'stuck\n'];
    return path === '/readyz' && status.isWaiting ? [503, 'waiting for the backend\n'] : [200, 'ok\n'];
  };
  return (request, response) => {
    const [status, text] = answer(request.url?.split('?')[0]);
    response.writeHead(status, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }).end(text);
  };
}
