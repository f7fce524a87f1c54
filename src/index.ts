export { RetrospanLogExporter, type LogExporterOptions } from './live/log-exporter.js';
export type { Problem } from './model/problem.js';
export type { ClusterSummary, Summary } from './model/summary.js';
export { convert, readTelemetry } from './pipeline/library.js';
export type { ConvertOptions, ReadOptions, TelemetryBatch } from './pipeline/library.js';
