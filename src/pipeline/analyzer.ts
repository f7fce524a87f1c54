import { LeaseWatcher } from '../diagnose/leases.js';
import { StallFinder } from '../diagnose/stalls.js';
import type { ClusterFacts } from '../model/cluster-facts.js';
import type { Finding } from '../model/finding.js';
import { hasOperation, type LogRecord } from '../model/record.js';
import { SECOND_US, type Micros } from '../model/time.js';
import { Deduplicator } from '../reconstruct/duplicates.js';
import { auditRequestOf } from '../reconstruct/join/served.js';
import { JoinWindow, REQUEST_TIMEOUT_US } from '../reconstruct/join/window.js';
import { Lifecycle } from '../reconstruct/lifecycle/lifecycle.js';

/** How often, in log time, whatever has been open long enough is closed. */
const SWEEP_US = 10 * SECOND_US;

/** Turns the records of one cluster, in time order, into findings. */
export class Analyzer {
  readonly window: JoinWindow;
  private readonly deduplicator = new Deduplicator();
  private readonly lifecycle: Lifecycle;
  private readonly stalls: StallFinder;
  private readonly leases: LeaseWatcher;
  private nextSweepUs = 0;

  /** `liveWaitUs`, in live modes, is the longest that a finished span waits for others. */
  constructor(
    private readonly facts: ClusterFacts,
    private readonly onFinding: (finding: Finding) => void,
    liveWaitUs?: number,
  ) {
    const { sources } = facts;
    this.window = new JoinWindow({
      sources,
      live: liveWaitUs !== undefined,
      onRecord: (record) => this.interpret(record),
    });
    this.stalls = new StallFinder(sources, liveWaitUs ?? REQUEST_TIMEOUT_US, onFinding);
    this.leases = new LeaseWatcher(onFinding, liveWaitUs);
    this.lifecycle = new Lifecycle((finding) => {
      if (finding.type === 'activity') this.stalls.addActivity(finding);
      onFinding(finding);
    }, liveWaitUs);
  }

  push(record: LogRecord): void {
    if (this.deduplicator.isNew(record)) this.window.push(record);
    else this.facts.input.duplicateRecords++;
  }

  /** Closes what is over by a time that every record out of the window has reached. */
  sweep(nowUs: Micros): void {
    this.nextSweepUs = nowUs + SWEEP_US;
    this.lifecycle.advance(nowUs);
    this.stalls.advance(nowUs);
    this.leases.advance(nowUs);
  }

  /** The logs end. */
  flush(): void {
    this.window.release();
    this.lifecycle.flush();
    this.stalls.flush();
    this.leases.flush();
    this.facts.clockSkews.push(...this.window.skews);
  }

  private interpret(record: LogRecord): void {
    if (record.atUs >= this.nextSweepUs) this.sweep(record.atUs);
    if (record.kind === 'served') return this.onFinding(auditRequestOf(record));
    this.lifecycle.add(record);
    if (record.kind === 'milestone') this.stalls.addMilestone(record);
    if (!hasOperation(record)) return;
    this.onFinding(record.operation);
    this.stalls.addOperation(record.operation);
    this.leases.add(record.operation);
  }
}
