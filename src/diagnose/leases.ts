import { activity, type Activity } from '../model/finding.js';
import { derivedId } from '../model/id.js';
import { fieldOf, linkTo, type Operation } from '../model/operation.js';
import { MILLISECOND_US, SECOND_NS, SECOND_US, endUs, intervalBetween, type Micros } from '../model/time.js';

/** client-go's default. The logs do not show a client's own setting. */
const RENEW_DEADLINE_NS = 10 * SECOND_NS;
const AT_RISK_NS = RENEW_DEADLINE_NS / 3;
/** The requests of one renewal follow each other at once, though a fast one between them is not logged. */
const SAME_RENEWAL_US = 500 * MILLISECOND_US;
const HOLD_US = 15 * SECOND_US;

const LOCK_URL = /\/namespaces\/([^/]+)\/(leases|endpoints|configmaps)\/([^/]+)$/;

function lockOf({ api }: Operation): string | undefined {
  if (api?.role !== 'request' || (api.action !== 'Get' && api.action !== 'Update')) return undefined;
  if (api.resource !== 'leases' && !fieldOf(api.fields, 'user-agent')?.endsWith('/leader-election')) return undefined;
  const [, namespace, , name = ''] = LOCK_URL.exec(api.url ?? '') ?? [];
  // Nodes and apiservers renew leases too, but elect no leader by them.
  if (!namespace || namespace === 'kube-node-lease' || /^(?:kube-)?apiserver-/.test(name)) return undefined;
  return `${namespace}/${name}`;
}

/** Finds leader-election renewals that came near their deadline. A renewal is a read and a write together. */
export class LeaseWatcher {
  private readonly renewals = new Map<string, { lock: string; requests: Operation[] }>();

  constructor(
    private readonly onRisk: (renewal: Activity) => void,
    private readonly maxHoldUs = Infinity,
  ) {}

  add(operation: Operation): void {
    const lock = lockOf(operation);
    if (lock === undefined) return;
    const { action, fields } = operation.api!;
    const key = `${lock} ${fieldOf(fields, 'client')}`;
    const previous = this.renewals.get(key)?.requests.at(-1);
    const gapUs = previous ? operation.startUs - endUs(previous) : Infinity;
    // Newer clients try the write first, and read only if it fails.
    const continues =
      Math.abs(gapUs) <= SAME_RENEWAL_US &&
      previous!.api!.action !== action &&
      this.renewals.get(key)!.requests.length < 3;
    if (!continues) this.close(key);
    const renewal = this.renewals.get(key) ?? { lock, requests: [] };
    renewal.requests.push(operation);
    this.renewals.set(key, renewal);
    if (action === 'Update' && operation.error === undefined) this.close(key);
  }

  advance(nowUs: Micros): void {
    const holdUs = Math.min(HOLD_US, this.maxHoldUs);
    for (const [key, { requests }] of this.renewals) if (nowUs - endUs(requests.at(-1)!) > holdUs) this.close(key);
  }

  flush(): void {
    this.advance(Infinity);
  }

  private close(key: string): void {
    const renewal = this.renewals.get(key);
    if (!renewal) return;
    this.renewals.delete(key);
    const { lock, requests } = renewal;
    const first = requests[0]!;
    const interval = intervalBetween(first.startUs, endUs(requests.at(-1)!));
    if (interval.durationNs < AT_RISK_NS) return;
    this.onRisk(
      activity('lease_renewal', 'slow lease renewal', derivedId('renewal', first.id), first.stream, interval, {
        lines: requests.filter(({ stream }) => stream.file === first.stream.file).map(({ lines }) => lines[0]!),
        facts: { subject: lock, client: first.api!.client, deadlineNs: RENEW_DEADLINE_NS },
        links: requests.map((request) => linkTo(request, 'victim')),
      }),
    );
  }
}
