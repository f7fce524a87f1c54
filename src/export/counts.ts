import type { DeliveryCount, Signal } from '../model/payload.js';

export const ITEM_NOUN: Record<Signal, string> = { traces: 'span', metrics: 'metric point' };

export function zeroCounts(): Record<Signal, DeliveryCount> {
  return {
    traces: { delivered: 0, undelivered: 0, retried: 0 },
    metrics: { delivered: 0, undelivered: 0, retried: 0 },
  };
}
