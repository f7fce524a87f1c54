import { once } from 'node:events';
import * as http from 'node:http';
import * as http2 from 'node:http2';
import * as https from 'node:https';
import type { AddressInfo, Server, Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { TlsOptions } from 'node:tls';
import { gunzipSync } from 'node:zlib';

export interface ReceivedRequest {
  signal: 'traces' | 'metrics';
  path: string;
  headers: http.IncomingHttpHeaders;
  /** Decompressed, and without gRPC's frame. */
  body: Buffer;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  /** A gRPC server frames it, unless `headers` sets a content type. */
  body?: string | Uint8Array;
  /** gRPC only. The status is 0 unless these say otherwise. */
  trailers?: Record<string, string>;
}

/** Undefined accepts the request. `hang` never answers, and `reset` drops the connection. */
export type Answer = Reply | 'hang' | 'reset' | undefined;

export interface OtlpServerOptions {
  grpc?: boolean;
  tls?: TlsOptions;
  port?: number;
  /** `index` counts every request from 0. */
  answer?(request: ReceivedRequest, index: number): Answer | Promise<Answer>;
}

export interface OtlpServer {
  url: string;
  port: number;
  requests: ReceivedRequest[];
  /** The requests for which `answer` returned undefined. */
  accepted: ReceivedRequest[];
  close(): Promise<void>;
}

/** An OTLP backend on loopback that answers as a test tells it to. */
export async function startOtlpServer(options: OtlpServerOptions = {}): Promise<OtlpServer> {
  const requests: ReceivedRequest[] = [];
  const accepted: ReceivedRequest[] = [];

  async function answerTo(path: string, headers: http.IncomingHttpHeaders, body: Buffer): Promise<Answer> {
    const request: ReceivedRequest = { signal: path.includes('metrics') ? 'metrics' : 'traces', path, headers, body };
    requests.push(request);
    const answer = await options.answer?.(request, requests.length - 1);
    if (answer === undefined) accepted.push(request);
    return answer;
  }

  async function serveHttp(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const raw = await buffer(request).catch(() => undefined);
    if (!raw) return;
    const { headers, url = '' } = request;
    const contentType = headers['content-type'] ?? '';
    const answer = (await answerTo(url, headers, headers['content-encoding'] === 'gzip' ? gunzipSync(raw) : raw)) ?? {
      headers: { 'content-type': contentType },
      body: contentType.includes('json') ? '{}' : '',
    };
    if (answer === 'reset') request.socket.destroy();
    else if (answer !== 'hang') response.writeHead(answer.status ?? 200, answer.headers).end(answer.body);
  }

  async function serveGrpc(request: http2.Http2ServerRequest, response: http2.Http2ServerResponse): Promise<void> {
    const frame = await buffer(request).catch(() => undefined);
    if (!frame?.length) return;
    const message = frame.subarray(5, 5 + frame.readUInt32BE(1));
    const answer = (await answerTo(request.url, request.headers, frame[0] ? gunzipSync(message) : message)) ?? {};
    if (answer === 'hang') return;
    if (answer === 'reset') return request.stream.session?.destroy();
    const body = Buffer.from(answer.body ?? '');
    response.writeHead(answer.status ?? 200, { 'content-type': 'application/grpc', ...answer.headers });
    if (answer.headers?.['content-type']) return void response.end(body);
    const prefix = Buffer.alloc(5);
    prefix.writeUInt32BE(body.length, 1);
    response.addTrailers({ 'grpc-status': '0', ...answer.trailers });
    response.end(Buffer.concat([prefix, body]));
  }

  const { grpc, tls } = options;
  let server: Server;
  if (grpc) server = tls ? http2.createSecureServer(tls, serveGrpc) : http2.createServer(serveGrpc);
  else server = tls ? https.createServer(tls, serveHttp) : http.createServer(serveHttp);
  const { port, close } = await listenOnLoopback(server, options.port);
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, port, requests, accepted, close };
}

/** `close` also drops the connections that are still open. */
export async function listenOnLoopback(server: Server, port = 0): Promise<{ port: number; close(): Promise<void> }> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

/** A loopback port on which nothing listens just now. */
export async function freePort(): Promise<number> {
  const { port, close } = await listenOnLoopback(http.createServer());
  await close();
  return port;
}
