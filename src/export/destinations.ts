import type { Destination, Signal } from '../model/payload.js';
import { openFolder } from './folder.js';
import {
  COMPRESSIONS,
  PROTOCOLS,
  SIGNALS,
  fromFlag,
  fromVariable,
  oneOf,
  type ExportOptions,
  type Setting,
} from './options.js';

export type { ExportOptions } from './options.js';
export { Refusal } from './refusal.js';

const DEFAULT_FOLDER = 'retrospan-out';

/**
 * The endpoint, the folder or both, in that order. Give every payload to each: where the variables name an endpoint
 * for one signal only, a destination passes over the signal that is not its own, and its label says so.
 */
export async function openDestinations(options: ExportOptions, env: NodeJS.ProcessEnv): Promise<Destination[]> {
  oneOf(PROTOCOLS, fromFlag('--protocol', options.protocol));
  oneOf(COMPRESSIONS, fromFlag('--compression', options.compression));

  const addresses = new Map<Signal, Setting>();
  for (const signal of SIGNALS) {
    const address = fromFlag('--endpoint', options.endpoint) ?? fromVariable(env, signal, 'ENDPOINT');
    if (address) addresses.set(signal, address);
  }

  const destinations: Destination[] = [];
  if (addresses.size > 0) {
    // Loaded late, so that a run that only writes files does not pay for the network modules.
    const { openEndpoint } = await import('./endpoint.js');
    destinations.push(await openEndpoint(addresses, options, env));
  }
  const toFolder = SIGNALS.filter((signal) => options.out !== undefined || !addresses.has(signal));
  if (toFolder.length > 0) {
    destinations.push(await openFolder(options.out ?? DEFAULT_FOLDER, toFolder, options.append ?? false));
  }
  return destinations;
}
