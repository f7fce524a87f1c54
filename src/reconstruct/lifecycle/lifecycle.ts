import type { Activity, Finding } from '../../model/finding.js';
import type { LogRecord } from '../../model/record.js';
import { APISERVER, ETCD, type Source } from '../../model/source.js';
import type { Micros } from '../../model/time.js';
import { AfterStart } from './after-start.js';
import { BOOT_PLANS } from './boot-plans.js';
import { ClusterStarts, SAME_START_GAP_US } from './cluster-start.js';
import { EtcdActivities } from './etcd-activities.js';
import { RunTracker } from './runs.js';
import { WebhookFailures } from './webhook-failures.js';

const MAX_RECORDS_WHILE_STARTING = 500;

interface Trackers {
  runs: RunTracker;
  etcd: EtcdActivities | undefined;
  webhooks: WebhookFailures;
  afterStart: AfterStart | undefined;
  /** A start is known to be over only some time after its end, so the latest lines are kept for what follows it. */
  whileStarting: LogRecord[];
}

function shareTrace(root: Activity): Activity {
  for (const child of root.children) {
    child.traceId = root.traceId;
    shareTrace(child);
  }
  return root;
}

/** Everything in a cluster's logs that is no request: starts, shutdowns, maintenance and webhook outages. */
export class Lifecycle {
  private readonly trackers = new Map<Source, Trackers | undefined>();
  private readonly starts: ClusterStarts;

  /** `maxWaitUs` caps how long a finished span waits for others to group with. */
  constructor(
    private readonly onFinding: (finding: Finding) => void,
    private readonly maxWaitUs = Infinity,
  ) {
    this.starts = new ClusterStarts(Math.min(SAME_START_GAP_US, maxWaitUs), (root) => this.emit(root));
  }

  add(record: LogRecord): void {
    const { source } = record.stream;
    if (!this.trackers.has(source)) this.trackers.set(source, this.newTrackers(source));
    const trackers = this.trackers.get(source);
    if (!trackers) return;
    const { runs, etcd, webhooks, whileStarting } = trackers;
    runs.advance(record.atUs);
    runs.add(record);
    if (runs.startingSince) {
      this.endStory(trackers);
      if (whileStarting.push(record) > MAX_RECORDS_WHILE_STARTING) whileStarting.shift();
    }
    if (trackers.afterStart && record.atUs > trackers.afterStart.overAtUs) this.endStory(trackers);
    trackers.afterStart?.add(record);
    if (record.kind !== 'milestone') return;
    etcd?.add(record, runs.startingSince !== undefined);
    webhooks.add(record);
  }

  advance(nowUs: Micros): void {
    let startingSinceUs = Infinity;
    for (const trackers of this.trackers.values()) {
      if (!trackers) continue;
      trackers.runs.advance(nowUs);
      trackers.webhooks.advance(nowUs);
      if (trackers.afterStart && nowUs > trackers.afterStart.overAtUs) this.endStory(trackers);
      startingSinceUs = Math.min(startingSinceUs, trackers.runs.startingSince?.atUs ?? Infinity);
    }
    this.starts.advance(nowUs, Math.max(startingSinceUs, nowUs - this.maxWaitUs));
  }

  flush(): void {
    const all = [...this.trackers.values()].filter((trackers) => trackers !== undefined);
    for (const { runs } of all) runs.flush();
    this.starts.flush();
    for (const trackers of all) {
      trackers.webhooks.flush();
      this.endStory(trackers);
    }
  }

  private newTrackers(source: Source): Trackers | undefined {
    const plan = BOOT_PLANS.get(source.program);
    if (!plan) return undefined;
    const emit = (activity: Activity): void => this.emit(activity);
    const onOutage = (outage: Activity): void =>
      trackers.afterStart ? trackers.afterStart.addOutage(outage) : emit(outage);
    const trackers: Trackers = {
      runs: new RunTracker(plan, (boot) => this.addBoot(boot, trackers), emit),
      etcd: source.program === ETCD ? new EtcdActivities(emit) : undefined,
      webhooks: new WebhookFailures(this.onFinding, onOutage),
      afterStart: undefined,
      whileStarting: [],
    };
    return trackers;
  }

  private addBoot(boot: Activity, trackers: Trackers): void {
    this.starts.add(boot);
    const records = trackers.whileStarting.splice(0);
    if (boot.stream.source.program !== APISERVER || boot.facts.incomplete) return;
    trackers.afterStart = new AfterStart(boot);
    for (const record of records) trackers.afterStart.add(record);
  }

  private endStory(trackers: Trackers): void {
    const { afterStart } = trackers;
    if (!afterStart) return;
    trackers.webhooks.flush();
    trackers.afterStart = undefined;
    // The link needs the bootstrap's final trace id.
    if (this.starts.holds(afterStart.boot)) this.starts.flush();
    const story = afterStart.finish();
    if (story) this.emit(story);
  }

  private emit(root: Activity): void {
    this.onFinding(shareTrace(root));
  }
}
