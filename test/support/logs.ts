// Log lines for tests. Times are milliseconds after 2024-05-06 10:00:00 UTC.
import { iso, klog } from '../../bench/lines.js';

export const ZERO_US = Date.UTC(2024, 4, 6, 10) * 1000;

const us = (ms: number) => ZERO_US + Math.round(ms * 1000);
const clock = (ms: number) => iso(us(ms)).slice(11, 23);
const took = (ms: number) => `${Number(ms.toFixed(6))}ms`;
let traceNumber = 1000;

export const kube = (ms: number, message: string, caller = 'server.go:1') => klog(us(ms), caller, message);

export const etcd = (ms: number, msg: string, fields = {}) =>
  JSON.stringify({ level: 'info', ts: iso(us(ms)), caller: 'etcdserver/server.go:1', msg, ...fields });

export const step = (name: string, fromMs: number, toMs: number, fields = '') =>
  `---"${name}" ${fields && `${fields} `}${Math.floor(toMs - fromMs)}ms (${clock(toMs)})`;

/** As the apiserver prints it: the duration runs until the block is printed. */
export function nested(name: string, fields: string, fromMs: number, printedAtMs: number, ...items: string[]) {
  const lines = [
    `["${name}" ${fields} ${Math.floor(printedAtMs - fromMs)}ms (${clock(fromMs)})`,
    ...items.map((item) => ` ${item}`),
  ];
  return lines.with(-1, `${lines.at(-1)}]`);
}

export function block(name: string, fields: string, fromMs: number, toMs: number, ...items: (string | string[])[]) {
  const [prefix, total] = [`Trace[${++traceNumber}]: `, took(toMs - fromMs)];
  const header = `"${name}" ${fields && `${fields} `}(06-May-2024 ${clock(fromMs)}) (total time: ${Math.floor(toMs - fromMs)}ms):`;
  return [
    kube(toMs + 0.04, prefix + header, 'trace.go:236'),
    ...[...items.flat(), `[${total}] [${total}] END`].map((item) => prefix + item),
  ];
}

export const auditId = (n: number) => `00000000-0000-4000-8000-${String(n).padStart(12, '0')}`;

/** `path` is `resource/namespace[/name]`. */
export function handlerFields(path: string, verb: string, { id = auditId(traceNumber), client = 'kubectl' } = {}) {
  const [resource, namespace, name] = path.split('/');
  const url = `/api/v1/namespaces/${namespace}/${resource}${name ? `/${name}` : ''}`;
  return `accept:application/json, */*,audit-id:${id},client:192.0.2.1,protocol:HTTP/2.0,resource:${resource},scope:resource,url:${url},user-agent:${client}/v1.28.0,verb:${verb}`;
}

export const get = (path: string, fromMs: number, toMs: number, options = {}) =>
  block(
    'Get',
    handlerFields(path, 'GET', options),
    fromMs,
    toMs,
    step('About to write a response', fromMs, toMs - 0.1),
  );

export function update(path: string, fromMs: number, toMs: number, options = {}) {
  const call = nested(
    'GuaranteedUpdate etcd3',
    `key:/${path}`,
    fromMs + 0.2,
    toMs,
    step('Txn call completed', fromMs + 0.5, toMs - 0.2),
  );
  return block('Update', handlerFields(path, 'PUT', options), fromMs, toMs, call);
}

export const list = (path: string, fromMs: number, toMs: number, options = {}) =>
  block(
    'List',
    handlerFields(path, 'LIST', options),
    fromMs,
    toMs,
    nested('List(recursive=true) etcd3', `key:/${path}`, fromMs, toMs),
  );

export function etcdTrace(name: string, detail: string, fromMs: number, toMs: number, ...steps: [string, number][]) {
  const trace = `trace[${++traceNumber}]`;
  return etcd(toMs + 0.01, `${trace} ${name}`, {
    detail: `{${detail}}`,
    duration: took(toMs - fromMs),
    start: iso(us(fromMs)),
    end: iso(us(toMs)),
    steps: steps.map(([text, ms]) => `${trace} '${text}'  (duration: ${took(ms)})`),
  });
}

export const AGREEMENT = 'agreement among raft nodes before linearized reading';

export const range = (path: string, fromMs: number, toMs: number) =>
  etcdTrace(
    'range',
    `range_begin:/registry/${path}; range_end:; response_count:1; response_revision:7; `,
    fromMs,
    toMs,
    [AGREEMENT, toMs - fromMs - 0.1],
  );

export const transaction = (fromMs: number, toMs: number, raftMs = toMs - fromMs - 0.1) =>
  etcdTrace('transaction', 'read_only:false; response_revision:8; number_of_response:1; ', fromMs, toMs, [
    'process raft request',
    raftMs,
  ]);

export const txnText = (path: string) =>
  `compare:<target:MOD key:"/registry/${path}" mod_revision:7 > success:<request_put:<key:"/registry/${path}" value_size:431 >> failure:<>`;

export const stats = (method: string, content: string, fromMs: number, toMs: number, more = {}) =>
  etcd(toMs + 0.02, 'request stats', {
    'start time': iso(us(fromMs)),
    'time spent': took(toMs - fromMs),
    remote: '127.0.0.1:4000',
    'response type': `/etcdserverpb.KV/${method}`,
    'request size': 512,
    'response size': 40,
    'request content': content,
    ...more,
  });

export const warning = (prefix: string, request: string, fromMs: number, toMs: number) =>
  etcd(toMs, 'apply request took too long', { took: took(toMs - fromMs), prefix, request, response: 'size:16' });

export const applyWarning = (path: string, fromMs: number, toMs: number, id = '9546400838818822551') =>
  warning('', `header:<ID:${id} > txn:<${txnText(path)}>`, fromMs, toMs);

export const apiserverBoot = (ms: number) => [
  kube(ms, 'external host was not specified, using 192.0.2.1'),
  kube(ms + 1, 'Version: v1.28.13'),
  kube(ms + 400, 'Loaded 13 validating admission controller(s) successfully in the following order: LimitRanger.'),
  kube(ms + 410, 'Using reconciler: lease'),
  kube(ms + 2000, 'Serving securely on [::]:6443'),
  kube(ms + 2001, 'Waiting for caches to sync for configmaps'),
  kube(ms + 2101, 'Caches are synced for configmaps'),
  kube(ms + 3000, 'all system priority classes are created successfully or already exist.'),
];

export const etcdBoot = (ms: number) => [
  etcd(ms, 'Running: '),
  etcd(ms + 1, 'starting an etcd server', { 'etcd-version': '3.5.12' }),
  etcd(ms + 10, 'opened backend db', { took: '5ms' }),
  etcd(ms + 20, 'starting etcd server'),
  etcd(ms + 700, 'a1 is starting a new election at term 1'),
  etcd(ms + 701, 'raft.node: a1 elected leader a1 at term 2'),
  etcd(ms + 705, 'published local member to cluster through raft'),
  etcd(ms + 706, 'ready to serve client requests'),
  etcd(ms + 710, 'serving client traffic securely'),
];
