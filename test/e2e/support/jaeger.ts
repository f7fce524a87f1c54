import { spansOf, type OtlpTraces, type Span } from './otlp.js';
import type { Backend } from './stack.js';

/** Every span that Jaeger holds of the traces that `expected` belongs to, in the order of `spansOf`. */
export async function spansInJaeger(jaeger: Backend, expected: Span[]): Promise<Span[]> {
  const traces: OtlpTraces[] = [];
  for (const traceId of new Set(expected.map((span) => span.traceId))) {
    const reply = await fetch(`${jaeger.url}/api/v3/traces/${traceId}`);
    const body = (await reply.json()) as { result: OtlpTraces };
    if (reply.ok) traces.push(body.result);
    else if (reply.status !== 404) throw new Error(`Jaeger answered ${reply.status}: ${JSON.stringify(body)}`);
  }
  // Jaeger lengthens a span of no length to one nanosecond.
  const instants = new Set(expected.filter((span) => span.start === span.end).map((span) => span.spanId));
  return spansOf(traces).map((span) =>
    instants.has(span.spanId) && span.end - span.start === 1n ? { ...span, end: span.start } : span,
  );
}
