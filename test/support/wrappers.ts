// Writes logs as the tools in docs/inputs.md would, so that tests can stack them at random.
import fc from 'fast-check';

export type Wrap = (lines: readonly string[]) => string[];

const START_MS = Date.UTC(2024, 6, 16, 2, 32, 33);
const POD = 'kube-apiserver-cp-1';
const CONTAINER = 'kube-apiserver';
const STREAM = `kube-apiserver-${'1b39'.repeat(8)}`;

const epochMs = (index: number): number => START_MS + index;
const iso = (index: number): string => new Date(epochMs(index)).toISOString().replace('Z', '000000Z');
const clock = (index: number): string => iso(index).slice(11, 19);
const csvCell = (text: string): string => (/[",;\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
const indented = (document: unknown): string[] => JSON.stringify(document, null, 2).split('\n');

function each(wrapLine: (line: string, index: number) => string | object): Wrap {
  return (lines) => lines.map(wrapLine).map((line) => (typeof line === 'string' ? line : JSON.stringify(line)));
}

export function pieces(text: string, size: number): string[] {
  return Array.from({ length: Math.ceil(text.length / size) || 1 }, (_, i) => text.slice(i * size, (i + 1) * size));
}

const otlpAttributes = (values: Record<string, string>): object[] =>
  Object.entries(values).map(([key, stringValue]) => ({ key, value: { stringValue } }));

/** These keep the order of lines, and may stand anywhere in a stack. */
export const LINE_WRAPPERS = {
  cri: each((line, i) => `${iso(i)} stderr F ${line}`),
  criPartial: (lines) =>
    lines.flatMap((line, i) =>
      pieces(line, 256).map((part, n, all) => `${iso(i)} stderr ${n < all.length - 1 ? 'P' : 'F'} ${part}`),
    ),
  docker: each((line, i) => ({ log: `${line}\n`, stream: 'stderr', time: iso(i) })),
  dockerPartial: (lines) =>
    lines.flatMap((line, i) =>
      pieces(`${line}\n`, 300).map((log) => JSON.stringify({ log, stream: 'stderr', time: iso(i) })),
    ),
  kubectlTimestamps: each((line, i) => `${iso(i)} ${line}`),
  kubectlPrefix: each((line) => `[pod/${POD}/${CONTAINER}] ${line}`),
  stern: each((line) => `\x1b[92m${POD}\x1b[0m \x1b[32m${CONTAINER}\x1b[0m ${line}`),
  sternAllNamespaces: each((line) => `kube-system ${POD} ${CONTAINER} ${line}`),
  sternJson: each((message) => ({ message, nodeName: 'cp-1', podName: POD, containerName: CONTAINER })),
  compose: each((line) => `kube-apiserver-1  | ${line}`),
  journal: each((line, i) => `Jul 16 ${clock(i)} cp-1 k3s[${800 + (i >> 3)}]: ${line}`),
  journalFrench: each((line, i) => `juil. 16 ${clock(i)} cp-1 microk8s.daemon-kubelite[7]: ${line}`),
  journalIso: each((line, i) => `2024-07-16T${clock(i)}+0000 cp-1 k3s[820]: ${line}`),
  journalFull: each((line, i) => `Tue 2024-07-16 ${clock(i)} UTC cp-1 k3s[820]: ${line}`),
  journalJson: each((MESSAGE, i) => ({ __REALTIME_TIMESTAMP: `${epochMs(i)}000`, _HOSTNAME: 'cp-1', MESSAGE })),
  journalBytes: each((line, i) => ({ __REALTIME_TIMESTAMP: `${epochMs(i)}000`, MESSAGE: [...Buffer.from(line)] })),
  syslog: each((line, i) => `Jul 16 ${clock(i)} cp-1 kube-apiserver: ${line.replaceAll('\t', '#011')}`),
  rfc5424: each((line, i) => `<30>1 ${iso(i)} cp-1 kube-apiserver 820 - [meta seq="${i}"] ${line}`),
  k0s: each((line, i) => `time="2024-07-16 ${clock(i)}" level=info msg=${JSON.stringify(line)} component=${CONTAINER}`),
  talos: each((line) => `192.0.2.10: ${line}`),
  grep: each((line, i) => `pods/kube-system_${POD}_0f3a9c1e/${CONTAINER}/0.log:${i + 1}:${line}`),
  fluentBit: each((log, i) => ({ date: epochMs(i) / 1000, log, kubernetes: { pod_name: POD, labels: { app: 'x' } } })),
  aks: each((log, i) => ({ time: iso(i), category: CONTAINER, properties: { log, stream: 'stderr', pod: POD } })),
  logcli: each((line, i) => `${iso(i)} {container="${CONTAINER}", pod="${POD}"} ${line}`),
  logcliJson: each((line, i) => ({ labels: { pod: POD }, line, timestamp: iso(i) })),
  grafanaText: each((line, i) => `${epochMs(i)}\t${iso(i)}\t${line}`),
  awsTail: each((line, i) => `${iso(i).slice(0, 26)}+00:00 ${STREAM} ${line}`),
  githubActions: each((line, i) => `e2e (etcd)\tDump logs\t${iso(i)} ${line}`),
  jenkins: each((line, i) => `[${iso(i).slice(0, 23)}Z] ${line}`),
  zuul: each((line, i) => `2024-07-16 ${clock(i)}.123456 | controller | ${line}`),
  prow: each((line, i) => `W0716 ${clock(i)}.482] ${line}`),
  markdownQuote: each((line) => `> ${line}`),
} satisfies Record<string, Wrap>;

/** These add lines of their own, so only some of their lines would show a prefix around them to be one. */
export const DOCUMENT_WRAPPERS = {
  clusterInfoDump: (lines) => [
    ...indented({ kind: 'EventList', apiVersion: 'v1', items: [{ metadata: {}, message: 'Pulled image' }] }),
    `==== START logs for container ${CONTAINER} of pod kube-system/${POD} ====`,
    ...lines,
    `==== END logs for container ${CONTAINER} of pod kube-system/${POD} ====`,
  ],
  minikube: (lines) => ['', `==> ${CONTAINER} [5800c84970d0] <==`, ...lines],
  markdownFence: (lines) => ['```text', ...lines, '```'],
  cloudWatch: (lines) =>
    indented({ events: lines.map((message, i) => ({ logStreamName: STREAM, timestamp: epochMs(i), message })) }),
  insightsJson: (lines) =>
    indented({
      results: lines.map((value, i) => [
        { field: '@timestamp', value: iso(i) },
        { field: '@message', value },
      ]),
    }),
  insightsCsv: (lines) => ['@timestamp,@message', ...lines.map((line, i) => `${iso(i)},${csvCell(line)}`)],
  semicolonCsv: (lines) => ['Line;Time;pod', ...lines.map((line, i) => `${csvCell(line)};${iso(i)};${POD}`)],
  multiLineCsv: (lines) => `time,log\n${iso(0)},${csvCell(lines.join('\n'))}`.split('\n'),
  gke: (lines) =>
    indented(
      lines.map((textPayload, i) => ({
        resource: { labels: { component_name: 'apiserver' } },
        textPayload,
        timestamp: iso(i),
      })),
    ),
  aksRecords: (lines) => [JSON.stringify({ records: lines.map((log, i) => ({ time: iso(i), properties: { log } })) })],
  logAnalytics: (lines) =>
    indented({
      tables: [
        {
          columns: [{ name: 'TimeGenerated' }, { name: 'Message' }, { name: 'PodName' }],
          rows: lines.map((line, i) => [iso(i), line, POD]),
        },
      ],
    }),
  loki: (lines) =>
    indented({
      data: { result: [{ stream: { pod: POD }, values: lines.map((line, i) => [`${epochMs(i)}000000`, line]) }] },
    }),
  grafanaFrame: (lines) =>
    indented([
      {
        schema: { fields: [{ name: 'labels' }, { name: 'Time' }, { name: 'Line' }] },
        data: { values: [lines.map(() => ({ pod: POD })), lines.map((_, i) => epochMs(i)), lines] },
      },
    ]),
  otlp: (lines) =>
    indented({
      resourceLogs: [
        {
          resource: { attributes: otlpAttributes({ 'k8s.pod.name': POD, 'k8s.container.name': CONTAINER }) },
          scopeLogs: [
            {
              logRecords: lines.map((stringValue, i) => ({
                timeUnixNano: `${epochMs(i)}000000`,
                body: { stringValue },
                attributes: otlpAttributes({ 'log.iostream': 'stderr' }),
              })),
            },
          ],
        },
      ],
    }),
  ansible: (lines) => [`ok: [cp-1] => ${JSON.stringify({ changed: false, stdout: lines.join('\n') })}`],
} satisfies Record<string, Wrap>;

export const WRAPPERS: Readonly<Record<string, Wrap>> = { ...LINE_WRAPPERS, ...DOCUMENT_WRAPPERS };

/** What may be put around a whole document: prefixes that are plain on every line. */
const AROUND_DOCUMENTS = ['cri', 'docker', 'kubectlTimestamps', 'kubectlPrefix', 'jenkins', 'prow', 'markdownQuote'];
/** These make a line unrecognisable until it is decoded or joined, so a mere word before them is no prefix. */
const OPAQUE = ['criPartial', 'dockerPartial', 'journalBytes'];

const someOf = (names: string[], maxLength: number): fc.Arbitrary<string[]> =>
  fc.uniqueArray(fc.constantFrom(...names), { maxLength });

/** Names of wrappers, innermost first. */
export const wrapperStack: fc.Arbitrary<string[]> = fc
  .tuple(someOf(Object.keys(LINE_WRAPPERS), 3), someOf(Object.keys(DOCUMENT_WRAPPERS), 1), someOf(AROUND_DOCUMENTS, 1))
  .map(([inner, document, outer]) => {
    const opaqueAt = inner.findIndex((name) => OPAQUE.includes(name));
    return [
      ...(opaqueAt < 0 ? inner : inner.slice(0, opaqueAt + 1)),
      ...document.filter((name) => opaqueAt < 0 || name !== 'ansible'),
      ...outer,
    ];
  });

export function wrapped(lines: readonly string[], stack: readonly string[]): string {
  return `${stack.reduce((inner, name) => WRAPPERS[name]!(inner), lines).join('\n')}\n`;
}

const RECORDS: readonly ((n: number, time: string) => string[])[] = [
  (n, time) => [
    `I0716 ${time}.900000       1 trace.go:236] Trace[${n}]: "Update" accept:application/json, */*,client:192.0.2.45,` +
      `resource:leases,url:/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/node-${n},` +
      `user-agent:kubelet/v1.28.9 (linux/amd64) kubernetes/4f1c2ab,verb:PUT (16-Jul-2024 ${time}.020) (total time: 880ms):`,
    `Trace[${n}]: ["GuaranteedUpdate etcd3" key:/leases/kube-node-lease/node-${n},type:*coordination.Lease 879ms (${time}.020)`,
    `Trace[${n}]:  ---"Txn call completed" 878ms (${time}.899)]`,
    `Trace[${n}]: [880.056415ms] [880.056415ms] END`,
  ],
  (n, time) => [
    `I0716 ${time}.700000       1 trace.go:236] Trace[${n}]: "Create" resource:pods,url:/api/v1/namespaces/shop/pods,` +
      `verb:POST (16-Jul-2024 ${time}.087) (total time: 612ms):`,
    `Trace[${n}]: ---"Write to database call failed" len:1894,err:admission webhook "checker.example.com" denied the request:`,
    `limits: 'spec.containers[0].resources is empty'`,
    `{"reason":"Forbidden","message":"no"} 612ms (${time}.699)`,
    `Trace[${n}]: [612.921329ms] [612.921329ms] END`,
  ],
  (n, time) => [
    `I0716 ${time}.900000    8120 trace.go:76] Trace[${n}]: "Get /api/v1/namespaces/kube-system" ` +
      `(started: 2024-07-16 ${time}.147000000 +0000 UTC m=+34653.9) (total time: 752.002453ms):`,
    `Trace[${n}]: [751.939396ms] [751.412857ms] About to write a response`,
  ],
  (n, time) => [`I0716 ${time}.306584       1 controller.go:624] quota admission added evaluator for: kind-${n}`],
  (n, time) => [
    JSON.stringify({
      level: 'info',
      ts: `2024-07-16T${time}.800000Z`,
      caller: 'traceutil/trace.go:171',
      msg: `trace[${n}] range`,
      detail: `{range_begin:/registry/pods/shop/web-${n}; range_end:; response_count:1; response_revision:${n}; }`,
      duration: '700.044856ms',
      start: `2024-07-16T${time}.099900Z`,
      end: `2024-07-16T${time}.799944Z`,
      steps: [
        `trace[${n}] 'agreement among raft nodes before linearized reading'  (duration: 700ms)`,
        `trace[${n}] 'range keys from bolt db'  (duration: 44.856µs)`,
      ],
      step_count: 2,
    }),
  ],
  (n, time) => [
    `2024-07-16 ${time}.097308 W | etcdserver: read-only range request "key:\\"/registry/health-${n}\\" " ` +
      'with result "range_response_count:0 size:5" took too long (641.739091ms) to execute',
  ],
  (n, time) => [
    `2024-07-16T${time}.782377Z\twarn\ttxn/util.go:93\tapply request took too long\t{"took": "531.513908ms", ` +
      `"prefix": "read-only range ", "request": "key:\\"/registry/secrets/s-${n}\\" ", "response": "size:574"}`,
  ],
];

/** The lines of a log with every kind of record, one record a second. */
export const bareLog: fc.Arbitrary<string[]> = fc
  .array(fc.tuple(fc.constantFrom(...RECORDS), fc.integer({ min: 1, max: 20_000_000 })), { minLength: 1, maxLength: 8 })
  .map((records) => records.flatMap(([write, n], i) => write(n * 100 + i, clock(i * 1000))));
