import type { Activity, Finding, Stall } from '../model/finding.js';
import type { Id, SpanRef } from '../model/id.js';
import type { ApiCall, EtcdCall, Fields, Link, Operation, Served } from '../model/operation.js';
import type { Stream } from '../model/source.js';
import { clipped, interned, memoized } from '../model/text.js';
import type { Interval } from '../model/time.js';
import { ATTRIBUTE, FIELD_PREFIX, STAGE_PREFIX } from './names.js';
import type { Presentation } from './presentation.js';
import type { SpanHead, SpanWriter } from './span-writer.js';

/** Backends cut or refuse longer values. */
const MAX_VALUE_LENGTH = 2_048;
const MAX_NAME_LENGTH = 200;

const HTTP_METHODS: Record<string, string> = { LIST: 'GET', WATCH: 'GET', APPLY: 'PATCH', DELETECOLLECTION: 'DELETE' };

/** Printed fields that have a name of their own. */
const NAMED_FIELDS = new Map<string, string>([
  ['audit-id', ATTRIBUTE.auditId],
  ['url', ATTRIBUTE.urlPath],
  ['user-agent', ATTRIBUTE.userAgent],
  ['client', ATTRIBUTE.clientAddress],
  ['method', ATTRIBUTE.httpMethod],
  ['protocol', ATTRIBUTE.protocolVersion],
  ['webhook', ATTRIBUTE.webhook],
  ['resource', ATTRIBUTE.resource],
]);

/** Names each field's attribute. Errors go into the status, and the given keys are written elsewhere. */
const attributesExcept = (...keys: string[]): ((key: string) => string) =>
  memoized((key) =>
    ['err', 'error', ...keys].includes(key) ? '' : (NAMED_FIELDS.get(key) ?? interned(FIELD_PREFIX + key)),
  );
const OF_BLOCK = attributesExcept();
const OF_REQUEST = attributesExcept('verb', 'resource');
const OF_PART = attributesExcept('audit-id');
const protocolVersion = memoized((protocol) => protocol.replace(/^HTTP\//, '').replace(/^([23])\.0$/, '$1'));

function errorType(error: string): string {
  if (/deadline exceeded|timed out|timeout/i.test(error)) return 'timeout';
  return error.includes('context canceled') ? 'canceled' : '_OTHER';
}

/** Writes findings as spans. */
export class SpanDescriber {
  private readonly head = {} as SpanHead;

  constructor(
    private readonly out: SpanWriter,
    private readonly presentation: Presentation,
  ) {}

  describe(finding: Finding): void {
    if (finding.type === 'operation') this.operation(finding);
    else if (finding.type === 'activity') this.activity(finding, undefined);
    else if (finding.type === 'stall') this.stall(finding);
  }

  private operation(operation: Operation): void {
    const { out, head } = this;
    const { api, etcd, parent, parts } = operation;
    const isServer = api ? api.role === 'request' : etcd!.access !== 'read_loop' && !etcd!.applyOnly;
    this.begin(operation, operation.traceId, operation.name, parent?.id, parent?.part ?? 0, isServer);
    out.label(ATTRIBUTE.kind, 'operation');
    out.list(ATTRIBUTE.lines, operation.lines);
    out.text(ATTRIBUTE.traceNumber, operation.traceNumber);
    out.label(ATTRIBUTE.traceName, operation.printedName && clipped(operation.printedName, MAX_VALUE_LENGTH));
    out.label(ATTRIBUTE.timing, operation.timing);
    out.label(ATTRIBUTE.joinEvidence, operation.joinEvidence);
    if (operation.truncated) out.flag(ATTRIBUTE.truncated, true);
    if (api) this.apiCall(api);
    else this.etcdCall(etcd!);
    this.end(operation.error, operation.links);

    head.parentId = head.id;
    head.isServer = false;
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index]!;
      head.part = index + 1;
      head.parentPart = part.parent;
      head.name = clipped(part.name, MAX_NAME_LENGTH);
      head.offsetNs = operation.startRemainderNs + part.offsetNs;
      head.durationNs = part.durationNs;
      out.begin(head);
      out.label(ATTRIBUTE.kind, part.kind);
      out.list(ATTRIBUTE.lines, operation.lines);
      out.label(ATTRIBUTE.timing, part.timing);
      if (part.kind === 'nested') out.label(ATTRIBUTE.traceName, head.name);
      this.fields(part.fields, OF_PART);
      this.end(part.error, undefined);
    }
  }

  private apiCall({ verb, client, resource, fields, served }: ApiCall): void {
    const { out } = this;
    if (verb !== undefined) {
      out.label(ATTRIBUTE.httpMethod, HTTP_METHODS[verb] ?? verb);
      out.label(ATTRIBUTE.verb, verb);
      out.label(ATTRIBUTE.resource, resource);
      out.label(ATTRIBUTE.client, client);
    }
    this.fields(fields, verb === undefined ? OF_BLOCK : OF_REQUEST);
    if (served) this.served(served);
  }

  private fields(fields: Fields, attributeOf: (key: string) => string): void {
    for (let i = 0; i < fields.length; i += 2) {
      const name = attributeOf(fields[i]!);
      const value = fields[i + 1]!;
      if (name === '' || value === '') continue;
      if (name !== ATTRIBUTE.protocolVersion) this.out.text(name, clipped(value, MAX_VALUE_LENGTH));
      else this.out.label(name, value === 'HTTP/2.0' ? '2' : protocolVersion(value));
    }
  }

  private served({ user, statusCode, queueNs, stageNs }: Served): void {
    const { out } = this;
    out.text(ATTRIBUTE.user, user && clipped(user, MAX_VALUE_LENGTH));
    out.integer(ATTRIBUTE.httpStatus, statusCode);
    out.seconds(ATTRIBUTE.queueTime, queueNs);
    for (const [stage, durationNs] of Object.entries(stageNs)) out.seconds(STAGE_PREFIX + stage, durationNs);
  }

  private etcdCall(call: EtcdCall): void {
    const { out } = this;
    out.label(ATTRIBUTE.dbSystem, 'etcd');
    out.label(ATTRIBUTE.dbOperation, call.method);
    out.label(ATTRIBUTE.dbCollection, call.resource);
    out.text(ATTRIBUTE.etcdKey, call.key && clipped(call.key, MAX_VALUE_LENGTH));
    out.text(ATTRIBUTE.etcdRangeEnd, call.rangeEnd && clipped(call.rangeEnd, MAX_VALUE_LENGTH));
    out.integer(ATTRIBUTE.etcdRevision, call.revision);
    out.integer(ATTRIBUTE.etcdCompareRevision, call.compareRevision);
    out.integer(ATTRIBUTE.etcdRequestSize, call.requestBytes);
    out.integer(ATTRIBUTE.etcdResponseSize, call.responseBytes);
    out.integer(ATTRIBUTE.dbRows, call.responseCount);
    out.text(ATTRIBUTE.etcdRequestId, call.requestId);
    out.label(ATTRIBUTE.clientAddress, call.clientAddress);
    if (call.applyOnly) out.flag(ATTRIBUTE.etcdApplyOnly, true);
  }

  private activity(activity: Activity, parent: Activity | undefined): void {
    const { out } = this;
    const { kind, facts } = activity;
    this.begin(activity, activity.traceId, activity.name, parent?.id, 0, kind === 'audit_request');
    out.label(ATTRIBUTE.kind, kind);
    out.list(ATTRIBUTE.lines, activity.lines);
    out.label(ATTRIBUTE.timing, activity.timing);
    out.flag(ATTRIBUTE.incomplete, facts.incomplete);
    out.flag(ATTRIBUTE.inferred, facts.inferred);
    out.text(ATTRIBUTE.version, facts.version);
    out.text(kind === 'webhook_outage' ? ATTRIBUTE.webhook : ATTRIBUTE.subject, facts.subject);
    out.integer(ATTRIBUTE.failures, facts.count);
    out.text(ATTRIBUTE.client, facts.client);
    out.seconds(ATTRIBUTE.leaseDeadline, facts.deadlineNs);
    out.text(ATTRIBUTE.auditId, facts.auditId && clipped(facts.auditId, MAX_VALUE_LENGTH));
    out.text(ATTRIBUTE.urlPath, facts.url && clipped(facts.url, MAX_VALUE_LENGTH));
    if (facts.served) this.served(facts.served);
    this.end(activity.error, activity.links);
    for (const child of activity.children) this.activity(child, activity);
  }

  private stall(stall: Stall): void {
    const { out } = this;
    const { evidence } = stall;
    this.begin(stall, stall.id, `stall ${stall.cause}`, undefined, 0, false);
    out.label(ATTRIBUTE.kind, 'stall');
    out.list(ATTRIBUTE.lines, [stall.line]);
    out.label(ATTRIBUTE.stallCause, stall.cause);
    out.text(ATTRIBUTE.stallCulprit, stall.culprit && clipped(stall.culprit, MAX_VALUE_LENGTH));
    out.label(ATTRIBUTE.stallConfidence, stall.confidence);
    out.label(ATTRIBUTE.stallExplanation, stall.explanation);
    out.label(ATTRIBUTE.stallNextStep, stall.nextStep);
    out.list(
      ATTRIBUTE.stallEvidence,
      evidence.map(({ file, line, note }) => `${file}:${line}: ${note}`),
    );
    out.integer(ATTRIBUTE.stallVictims, stall.victimCount);
    for (const victim of stall.victims) this.link(victim, 'victim');
    out.end(undefined);
  }

  private begin(
    span: Interval & { id: Id; stream: Stream },
    traceId: Id,
    name: string,
    parentId: Id | undefined,
    parentPart: number,
    isServer: boolean,
  ): void {
    const { head, presentation } = this;
    head.stream = span.stream;
    head.traceId = presentation.id(traceId);
    head.id = presentation.id(span.id);
    head.part = 0;
    head.parentId = parentId && presentation.id(parentId);
    head.parentPart = parentPart;
    head.name = clipped(name, MAX_NAME_LENGTH);
    head.isServer = isServer;
    head.anchorUs = span.startUs + presentation.shiftUs;
    head.offsetNs = span.startRemainderNs;
    head.durationNs = span.durationNs;
    this.out.begin(head);
  }

  private end(error: string | undefined, links: readonly Link[] | undefined): void {
    if (error !== undefined) this.out.label(ATTRIBUTE.errorType, errorType(error));
    if (links) for (const link of links) this.link(link, link.reason);
    this.out.end(error && clipped(error, MAX_VALUE_LENGTH));
  }

  private link(target: SpanRef, reason: Link['reason']): void {
    const { presentation } = this;
    const shifted =
      presentation.shiftUs === 0
        ? target
        : { traceId: presentation.id(target.traceId), id: presentation.id(target.id), part: target.part };
    this.out.link(shifted, reason);
  }
}
