import { once } from 'node:events';
import { Agent, request, type ClientRequestArgs, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { forwardingProxy, openConnection, proxyHeaders } from './connection.js';
import { readHttpReply } from './http-reply.js';
import type { Target } from './settings.js';
import { readReplyBody, type Transport } from './transport.js';

/** Node hands a request's options on to its agent, all but `signal`. */
interface RequestOptions extends ClientRequestArgs {
  abortConnecting: AbortSignal;
}

export function createTransport(target: Target): Transport {
  const { url } = target;
  const proxy = forwardingProxy(target);
  const agent = Object.assign(new Agent({ keepAlive: true }), {
    createConnection(options: RequestOptions, done: (error: unknown, socket?: Socket) => void): void {
      openConnection(target, options.abortConnecting).then((socket) => done(null, socket), done);
    },
  });
  const headers = {
    host: url.host,
    ...target.headers,
    ...(proxy && proxyHeaders(proxy)),
    ...(target.gzip && { 'content-encoding': 'gzip' }),
    'content-type': target.protocol === 'http/json' ? 'application/json' : 'application/x-protobuf',
  };
  const path = (proxy ? url.origin : '') + url.pathname + url.search;

  return {
    async request(body, abort) {
      const options: RequestOptions = { agent, method: 'POST', path, headers, signal: abort, abortConnecting: abort };
      // A server that refuses a request early may close the connection under the rest of it; its reply still counts.
      const outgoing = request(options).on('error', () => undefined);
      outgoing.end(body);
      const [reply] = (await once(outgoing, 'response')) as [IncomingMessage];
      return readHttpReply(reply.statusCode ?? 0, reply.headers, await readReplyBody(reply));
    },
    close: () => agent.destroy(),
  };
}
