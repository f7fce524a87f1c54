// Writes requests as kube-apiserver 1.28 and etcd 3.5 do.
import type { Random } from './random.js';
import type { Request } from './workload.js';

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const VERBS = { Get: 'GET', List: 'LIST', Create: 'POST', Update: 'PUT', Patch: 'PATCH' };

export const iso = (us: number): string =>
  `${new Date(us / 1000).toISOString().slice(0, 20)}${String(us % 1e6).padStart(6, '0')}Z`;
const clock = (us: number): string => iso(us).slice(11, 23);
const wholeMs = (us: number): string => `${Math.floor(us / 1000)}ms`;

function goDuration(us: number, random: Random): string {
  const ns = us * 1000 + random.between(0, 1000);
  return ns >= 1e9 ? `${ns / 1e9}s` : ns >= 1e6 ? `${ns / 1e6}ms` : `${ns / 1e3}µs`;
}

export function klog(us: number, caller: string, message: string): string {
  const time = iso(us);
  return `I${time.slice(5, 7)}${time.slice(8, 10)} ${time.slice(11, 26)}       1 ${caller}] ${message}`;
}

const storageKey = ({ action, resource, namespace, name }: Request): string =>
  `/${resource}/${namespace}${action === 'List' ? '' : `/${name}`}`;

export function apiserverLines(request: Request, random: Random): string[] {
  const { action, group, resource, namespace, name, client, auditId } = request;
  const [startUs, endUs] = [request.startUs - 700, request.endUs + 600];
  const [prefix, time, innerUs] = [`Trace[${random.between(1, 2 ** 31)}]: `, iso(startUs), startUs + 200];
  const url = `/${group === 'v1' ? 'api' : 'apis'}/${group}/namespaces/${namespace}/${resource}${action === 'List' || action === 'Create' ? '' : `/${name}`}`;
  const fields =
    `accept:application/vnd.kubernetes.protobuf, */*,audit-id:${auditId},client:192.0.2.${10 + client.length},protocol:HTTP/2.0,` +
    `resource:${resource},scope:resource,url:${url},user-agent:${client}/v1.28.13 (linux/amd64) kubernetes/024ab2a,verb:${VERBS[action]}`;
  const date = `${time.slice(8, 10)}-${MONTHS[Number(time.slice(5, 7)) - 1]}-${time.slice(0, 4)} ${clock(startUs)}`;
  const nested = (call: string, more: string): string =>
    `${prefix}["${call} etcd3" audit-id:${auditId},key:${storageKey(request)},${more} ${wholeMs(endUs - innerUs)} (${clock(innerUs)})`;
  const step = (text: string): string => `---"${text}" ${wholeMs(endUs - innerUs - 400)} (${clock(endUs - 200)})`;
  const write = (call: string, text: string): string[] => [
    nested(call, `type:*core.Object,resource:${resource}`),
    `${prefix} ${step(text)}]`,
  ];

  let items = [prefix + step('About to write a response')];
  if (action === 'List')
    items = [`${nested('List(recursive=true)', 'resourceVersion:,resourceVersionMatch:,limit:500,continue:')}]`];
  else if (action === 'Create') items = write('Create', 'Txn call succeeded');
  else if (action !== 'Get') items = write('GuaranteedUpdate', 'Txn call completed');
  const total = goDuration(endUs - startUs, random);
  const header = `${prefix}"${action}" ${fields} (${date}) (total time: ${wholeMs(endUs - startUs)}):`;
  return [klog(endUs + 40, 'trace.go:236', header), ...items, `${prefix}[${total}] [${total}] END`];
}

const zap = (level: string, us: number, caller: string, msg: string, fields: object): string =>
  JSON.stringify({ level, ts: iso(us), caller, msg, ...fields });

function traceLine(
  name: string,
  detail: string,
  { startUs, endUs }: Pick<Request, 'startUs' | 'endUs'>,
  steps: [string, number][],
  random: Random,
): string {
  const trace = `trace[${random.between(1, 2 ** 31)}]`;
  return zap('info', endUs + 12, 'traceutil/trace.go:171', `${trace} ${name}`, {
    detail: `{${detail}}`,
    duration: goDuration(endUs - startUs, random),
    start: iso(startUs),
    end: iso(endUs),
    steps: steps.map(([text, us]) => `${trace} '${text}'  (duration: ${goDuration(us, random)})`),
    step_count: steps.length,
  });
}

export function etcdLines(request: Request, random: Random): string[] {
  const { action, startUs, endUs, revision } = request;
  const [tookUs, path, isRead] = [
    endUs - startUs,
    `/registry${storageKey(request)}`,
    action === 'Get' || action === 'List',
  ];
  const [key, rangeEnd] = action === 'List' ? [`${path}/`, `${path}0`] : [path, ''];
  const content = isRead
    ? `key:"${key}" ${rangeEnd && `range_end:"${rangeEnd}" limit:500 `}`
    : `compare:<target:MOD key:"${key}" mod_revision:${revision - 7} > success:<request_put:<key:"${key}" value_size:431 >> failure:<request_range:<key:"${key}" > >`;
  const lines: string[] = [];
  if (isRead) {
    const warning = {
      took: goDuration(tookUs - 30, random),
      'expected-duration': '100ms',
      prefix: 'read-only range ',
      request: content,
    };
    lines.push(
      zap('warn', endUs - 10, 'etcdserver/util.go:170', 'apply request took too long', {
        ...warning,
        response: 'range_response_count:1 size:623',
      }),
    );
    const detail = `range_begin:${key}; range_end:${rangeEnd}; response_count:1; response_revision:${revision}; `;
    lines.push(
      traceLine(
        'range',
        detail,
        request,
        [['agreement among raft nodes before linearized reading', tookUs - 90]],
        random,
      ),
    );
  } else {
    const detail = `read_only:false; response_revision:${revision}; number_of_response:1; `;
    lines.push(traceLine('transaction', detail, request, [['process raft request', tookUs - 120]], random));
  }
  if (tookUs < 300_000) return lines;
  const stats = {
    'start time': iso(startUs - 20),
    'time spent': goDuration(tookUs + 50, random),
    remote: `127.0.0.1:${random.between(40_000, 40_064)}`,
    'response type': `/etcdserverpb.KV/${isRead ? 'Range' : 'Txn'}`,
    'request count': isRead ? 0 : 1,
    'request size': isRead ? 48 : 512,
    'response count': isRead ? 1 : 0,
    'response size': isRead ? 646 : 40,
    'request content': content,
  };
  return [...lines, zap('warn', endUs + 45, 'v3rpc/interceptor.go:197', 'request stats', stats)];
}

/** The read loop that a stall's first read began, and the slow sync behind it if that is long enough to be logged. */
export function etcdStallLines(requests: readonly Request[], random: Random): string[] {
  const loop = { startUs: Math.min(...requests.map(({ startUs }) => startUs)) + 10, endUs: requests[0]!.endUs - 50 };
  const tookUs = loop.endUs - loop.startUs;
  const sync = zap('warn', loop.endUs - 100, 'wal/wal.go:805', 'slow fdatasync', {
    took: goDuration(tookUs, random),
    'expected-duration': '1s',
  });
  const steps: [string, number][] = [
    ['read index received', tookUs - 80],
    ['applied index is now lower than readState.Index', 60],
  ];
  const line = traceLine(
    'linearizableReadLoop',
    `readStateIndex:${requests[0]!.revision}; appliedIndex:${requests[0]!.revision - 1}; `,
    loop,
    steps,
    random,
  );
  return tookUs > 1_000_000 ? [sync, line] : [line];
}

export function noiseLine(us: number, random: Random): string {
  return random.pick([
    () => klog(us, 'handler.go:275', `Adding GroupVersion metrics.k8s.io v1beta1 to ResourceManager`),
    () => klog(us, 'cacher.go:171', `Terminating all watchers from cacher widgets.example.com`),
    () =>
      klog(
        us,
        'authentication.go:73',
        `"Unable to authenticate the request" err="[invalid bearer token, token ${random.hex(8)} has expired]"`,
      ),
    () =>
      klog(
        us,
        'httplog.go:132',
        `"HTTP" verb="GET" URI="/api/v1/namespaces/shop/pods/web-${random.hex(5)}" latency="${goDuration(random.between(900, 9000), random)}" userAgent="kubelet/v1.28.13 (linux/amd64) kubernetes/024ab2a" audit-ID="${random.uuid()}" srcIP="192.0.2.17:41522" resp=200`,
      ),
    () =>
      klog(
        us,
        'controller.go:102',
        `loading OpenAPI spec for "v1beta1.metrics.k8s.io" failed with: failed to download v1beta1.metrics.k8s.io: resource not found`,
      ),
  ])();
}
