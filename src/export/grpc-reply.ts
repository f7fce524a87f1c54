import type { IncomingHttpHeaders } from 'node:http2';
import { unescape } from 'node:querystring';
import { attempt, gunzipReply, notOtlp, protobufResponse, readHttpReply } from './http-reply.js';
import { ProtobufMessage } from './protobuf.js';
import type { Outcome } from './transport.js';

/** One byte that says whether the message is compressed, and four for its length. */
export const FRAME_HEADER_BYTES = 5;

const STATUS_NAMES = [
  'OK', 'CANCELLED', 'UNKNOWN', 'INVALID_ARGUMENT', 'DEADLINE_EXCEEDED', 'NOT_FOUND', 'ALREADY_EXISTS',
  'PERMISSION_DENIED', 'RESOURCE_EXHAUSTED', 'FAILED_PRECONDITION', 'ABORTED', 'OUT_OF_RANGE', 'UNIMPLEMENTED',
  'INTERNAL', 'UNAVAILABLE', 'DATA_LOSS', 'UNAUTHENTICATED',
]; // prettier-ignore
const PASSING_STATUSES = ['CANCELLED', 'DEADLINE_EXCEEDED', 'ABORTED', 'OUT_OF_RANGE', 'UNAVAILABLE', 'DATA_LOSS'];
const STATUSES_ABOUT_DATA = ['INVALID_ARGUMENT', 'ALREADY_EXISTS', 'UNKNOWN', 'INTERNAL'];
/** gRPC has no status of its own for this. These are the words of its Go, Java and Rust servers. */
const TOO_LARGE = /larger than max|exceeds maximum size|too large/i;

/** `headers` includes the trailers. */
export function readGrpcReply(headers: IncomingHttpHeaders, body: Buffer): Outcome {
  const code = headers['grpc-status'];
  if (code === undefined) return replyWithoutStatus(headers, body);
  const status = STATUS_NAMES[Number(code)] ?? 'UNKNOWN';
  const summary = `gRPC ${status}`;
  if (status === 'OK') return attempt(() => protobufResponse(unframed(body))) ?? notOtlp(summary, body);

  const said = unescape(String(headers['grpc-message'] ?? ''));
  const retryAfterMs = attempt(() => retryDelayMs(String(headers['grpc-status-details-bin'] ?? '')));
  const exhausted = status === 'RESOURCE_EXHAUSTED';
  if (exhausted && retryAfterMs !== undefined) return { kind: 'busy', summary, said, retryAfterMs };
  if ((exhausted || status === 'OUT_OF_RANGE') && TOO_LARGE.test(said)) return { kind: 'too large', summary, said };
  if (PASSING_STATUSES.includes(status)) return { kind: 'busy', summary, said, retryAfterMs };
  return { kind: 'refused', summary, said, blame: STATUSES_ABOUT_DATA.includes(status) ? 'data' : 'settings' };
}

/** From a gateway or a web server, or from a gRPC server that died before its trailers. */
function replyWithoutStatus(headers: IncomingHttpHeaders, body: Buffer): Outcome {
  const status = Number(headers[':status']);
  if (status >= 300) return readHttpReply(status, headers, body);
  if (!status || headers['content-type']?.startsWith('application/grpc')) {
    return { kind: 'no answer', summary: 'the connection closed before the reply', said: '' };
  }
  return notOtlp(`HTTP ${status}`, body);
}

function unframed(body: Buffer): Buffer {
  const message = body.subarray(FRAME_HEADER_BYTES);
  if (body.readUInt32BE(1) !== message.length) throw new RangeError('the reply is not one gRPC message');
  return body[0] ? gunzipReply(message) : message;
}

/** Status.details holds Any messages; RetryInfo's first field is a Duration. */
function retryDelayMs(statusBase64: string): number | undefined {
  const details = new ProtobufMessage(Buffer.from(statusBase64, 'base64')).messages(3);
  const retryInfo = details.find((detail) => detail.text(1).endsWith('/google.rpc.RetryInfo'));
  if (!retryInfo) return undefined;
  const delay = retryInfo.message(2)?.message(1);
  return delay ? delay.integer(1) * 1000 + delay.integer(2) / 1e6 : 0;
}
