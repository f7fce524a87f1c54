// Emits the example cluster's lines through the OpenTelemetry logs SDK, and prints the slowest spans that come out.
// Run `npm run build`, then: node examples/log-exporter.mjs
import { readFileSync } from 'node:fs';
import { LoggerProvider, SimpleLogRecordProcessor } from '@opentelemetry/sdk-logs';
import { AggregationTemporality, InMemoryMetricExporter } from '@opentelemetry/sdk-metrics';
import { InMemorySpanExporter } from '@opentelemetry/sdk-trace-base';
import { RetrospanLogExporter } from 'retrospan';

// Any SpanExporter and PushMetricExporter will do, such as the OTLP ones.
const spanExporter = new InMemorySpanExporter();
const metricExporter = new InMemoryMetricExporter(AggregationTemporality.CUMULATIVE);
const exporter = new RetrospanLogExporter({ spanExporter, metricExporter, cluster: 'example' });
// A batch processor would drop the lines that its queue cannot hold.
const provider = new LoggerProvider({ processors: [new SimpleLogRecordProcessor({ exporter })] });
const logger = provider.getLogger('example');

for (const name of ['etcd.log', 'kube-apiserver.log']) {
  const text = readFileSync(new URL(`cluster/${name}`, import.meta.url), 'utf8');
  for (const body of text.trimEnd().split('\n')) logger.emit({ body, attributes: { 'log.file.name': name } });
}
await provider.shutdown();

const spans = spanExporter.getFinishedSpans();
const metrics = metricExporter.getMetrics().flatMap(({ scopeMetrics }) => scopeMetrics[0].metrics);
console.log(`${spans.length} spans, ${new Set(metrics.map(({ descriptor }) => descriptor.name)).size} metrics`);

const secondsOf = ({ duration }) => duration[0] + duration[1] / 1e9;
const operations = spans.filter(({ attributes }) => attributes['retrospan.kind'] === 'operation');
for (const span of operations.sort((a, b) => secondsOf(b) - secondsOf(a)).slice(0, 5)) {
  console.log(`${secondsOf(span).toFixed(3)} s  ${span.resource.attributes['service.name']}  ${span.name}`);
}
