import { APISERVER, CONTROLLER_MANAGER, ETCD, SCHEDULER } from '../model/source.js';
import { memoized } from '../model/text.js';
import type { Draft } from './draft.js';

/** OpenTelemetry's name for a service that cannot be named. */
const UNKNOWN = 'unknown_service';
const MAX_WRITERS = 10_000;

const KNOWN_LABELS: readonly (readonly [RegExp, string])[] = [
  [/kube-?api-?server|(?:^|daemon-)api-?server(?:[_-]?\d+)?$/, APISERVER],
  [/kube-controller-?manager|(?:^|daemon-)controller-?manager(?:[_-]?\d+)?$/, CONTROLLER_MANAGER],
  [/kube-scheduler|(?:^|daemon-)scheduler(?:[_-]?\d+)?$/, SCHEDULER],
  [/^kubelet/, 'kubelet'],
  [/(?:^|[_.-])etcd(?:[_-]?\d+|\.service)?$/, ETCD],
];
/** One process, or one unit, that runs several programs. */
const SUPERVISOR = /^(?:k3s|k0s|rke2|microk8s|hyperkube|localkube|microshift)|kubelite/;
/** Built from the apiserver's library, so their blocks look the same. */
const OTHER_APISERVER = /.-apiserver$|metrics-server/;

const programOfLabel = memoized((label) => {
  const lower = label.toLowerCase();
  return KNOWN_LABELS.find(([pattern]) => pattern.test(lower))?.[1] ?? label.replace(/\.service$/, '');
});

export const labelSaysEtcd = (label: string | undefined): boolean =>
  label !== undefined && programOfLabel(label) === ETCD;

/** Names the program behind each record: by its content, else its wrapper or path, else the lines around it. */
export class ProgramNamer {
  readonly latestByWriter = new Map<string, string>();

  learn({ program, origin }: Draft): void {
    if (program === undefined || program === ETCD || this.latestByWriter.size >= MAX_WRITERS) return;
    this.latestByWriter.set(origin.key, program);
  }

  name(draft: Draft): string {
    const { program, origin, record } = draft;
    if (program === ETCD) return ETCD;
    this.learn(draft);
    const labelled = origin.program === undefined ? ETCD : programOfLabel(origin.program);
    const label = labelled === ETCD ? undefined : labelled;
    if (program !== undefined) return program === APISERVER && label && OTHER_APISERVER.test(label) ? label : program;
    const latest = this.latestByWriter.get(origin.key);
    if (label === undefined) return latest ?? UNKNOWN;
    // Inside k3s, a client library's trace could be any component's.
    return SUPERVISOR.test(label) && record?.kind !== 'block' ? (latest ?? label) : label;
  }
}
