import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Failure, UsageError, messageOf } from '../model/problem.js';

const REQUEST_TIMEOUT_MS = 60_000;
const CLOSING_MS = 1_000;
const CAUSES: Readonly<Record<string, string>> = {
  EADDRINUSE: 'the address is in use',
  EADDRNOTAVAIL: 'this machine has no such address',
  EACCES: 'permission denied',
};

export interface Address {
  host: string;
  port: number;
}

export interface Listening {
  url: string;
  /** Lets the requests that are under way finish, if they are quick. */
  close(): Promise<void>;
}

/** `HOST:PORT`, `[IPV6]:PORT`, or `:PORT` for loopback. */
export function parseAddress(flag: string, text: string): Address {
  const [, bracketed, plain, port] = /^(?:\[([0-9a-fA-F:.]+)\]|([\w.-]*)):(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65_535)
    throw new UsageError(`${flag} takes HOST:PORT, such as 127.0.0.1:4319, not "${text}"`);
  return { host: bracketed ?? (plain || '127.0.0.1'), port: Number(port) };
}

export async function listen({ host, port }: Address, listener: RequestListener): Promise<Listening> {
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, listener);
  const shownHost = host.includes(':') ? `[${host}]` : host;
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new Failure(`cannot listen on ${shownHost}:${port}: ${cause}`);
  }
  return {
    url: `http://${shownHost}:${(server.address() as AddressInfo).port}`,
    async close() {
      const timer = setTimeout(() => server.closeAllConnections(), CLOSING_MS);
      await new Promise((done) => server.close(done));
      clearTimeout(timer);
    },
  };
}
