import type { JSX } from 'preact';
import type { WebhookSummary } from '../../model/summary.js';
import type { ActivityView, ClusterReport } from '../data.js';
import { dayWithin, duration, exactTimeOf, whole, type TimeRange } from './format.js';
import type { Row } from './selection.js';
import { Table, type Column } from './table.js';
import { changeView, useView } from './view.js';
import { lengthText } from './waterfall.js';
import { overlaps, zoomAround } from './zoom.js';

const FIRST_ROWS = 20;

const startColumn = (cluster: ClusterReport): Column<{ startMs: number }> => ({
  title: 'Start',
  look: 'mono',
  value: ({ startMs }) => startMs,
  cell: ({ startMs }) => dayWithin(cluster, startMs) + exactTimeOf(startMs),
});

export function RequestList({ cluster, rows }: { cluster: ClusterReport; rows: readonly Row[] }): JSX.Element {
  const columns: Column<Row>[] = [
    startColumn(cluster),
    { title: 'Took', look: 'number', value: ({ ms }) => ms, cell: ({ span }) => lengthText(span) },
    {
      title: 'Request',
      look: 'name',
      value: ({ span }) => span.name,
      cell: ({ span, trace, group }) => (
        <>
          <button class="link" onClick={() => changeView({ trace: trace.id })}>
            {span.name}
          </button>{' '}
          {span.error !== undefined && (
            <span class="tag bad" title={span.error}>
              error
            </span>
          )}{' '}
          {!group.isRequest && <span class="tag">other operation</span>}
        </>
      ),
    },
    { title: 'Client', value: ({ group }) => group.client },
    { title: 'Program', value: ({ group }) => group.program },
    {
      title: 'Line',
      look: 'mono',
      value: ({ span }) => span.log!.lines[0]!,
      cell: ({ span: { log } }) => <span title={log!.file}>{`${log!.file.split('/').at(-1)}:${log!.lines[0]}`}</span>,
    },
  ];
  return (
    <Table id="requests" label="Slow requests" columns={columns} items={rows} sortedBy="-Took" firstRows={FIRST_ROWS} />
  );
}

export function EventList({ cluster, range }: { cluster: ClusterReport; range: TimeRange }): JSX.Element {
  const { program } = useView();
  const events = cluster.events.filter((event) => overlaps(event, range) && (!program || event.program === program));
  const columns: Column<ActivityView>[] = [
    startColumn(cluster),
    { title: 'Took', look: 'number', value: ({ ms }) => ms, cell: lengthText },
    {
      title: 'Event',
      look: 'name',
      value: ({ name }) => name,
      cell: (event) => (
        <button class="link" title="Zoom to it" onClick={() => zoomAround(event, cluster)}>
          {event.name}
        </button>
      ),
    },
    { title: 'Program', value: (event) => event.program },
    {
      title: 'Line',
      look: 'mono',
      value: ({ line }) => line,
      cell: ({ file, line }) => `${file.split('/').at(-1)}:${line}`,
    },
  ];
  const shortestMs = cluster.events.at(-1)?.ms ?? 0;
  return (
    <>
      {cluster.events.length < cluster.eventCount && (
        <p class="notice inset">
          Of {whole(cluster.eventCount)} events, {whole(cluster.events.length)} are kept: starts, stops, elections and
          defragmentations first, then the longest, down to {duration(shortestMs)}.
        </p>
      )}
      {events.length === 0 ? (
        <p class="empty">No start, election or other event in this time.</p>
      ) : (
        <Table id="events" label="Events" columns={columns} items={events} sortedBy="Start" firstRows={FIRST_ROWS} />
      )}
    </>
  );
}

const WEBHOOK_COLUMNS: Column<WebhookSummary>[] = [
  { title: 'Failing webhook, whole log', value: ({ name }) => name },
  { title: 'Failures', look: 'number', value: ({ failures }) => failures },
  { title: 'Requests refused', look: 'number', value: ({ failedClosed }) => failedClosed },
  { title: 'Last error', look: 'name', value: ({ lastError }) => lastError },
];

export function FailingWebhooks({ cluster }: { cluster: ClusterReport }): JSX.Element | null {
  const items = cluster.summary.failingWebhooks;
  if (items.length === 0) return null;
  return (
    <div class="ruled">
      <Table
        id="failing"
        label="Failing webhooks"
        columns={WEBHOOK_COLUMNS}
        items={items}
        sortedBy="-Failures"
        firstRows={5}
      />
    </div>
  );
}
