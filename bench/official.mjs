// The other way to encode spans: as SDK objects, through the official serializer. It sends nothing.
import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { convert } from '../dist/index.js';

const spanExporter = {
  export: (spans, done) => done({ code: ProtobufTraceSerializer.serializeRequest(spans) ? 0 : 1 }),
};
process.exitCode = (await convert(process.argv[2], { spanExporter })).ok ? 0 : 1;
