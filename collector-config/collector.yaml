receivers:
  otlp:
    protocols:
      grpc: { endpoint: 0.0.0.0:4317 }
      http: { endpoint: 0.0.0.0:4318 }

# No queue, batching or retry here. The Collector then acknowledges only what a backend has stored, so a refusal
# reaches retrospan and a crash of the Collector loses nothing. retrospan does the retrying.
exporters:
  otlp_http/jaeger:
    endpoint: http://jaeger:4318
    sending_queue: { enabled: false }
    retry_on_failure: { enabled: false }
  otlp_http/prometheus:
    endpoint: http://prometheus:9090/api/v1/otlp
    sending_queue: { enabled: false }
    retry_on_failure: { enabled: false }

service:
  telemetry:
    metrics: { level: none }
  pipelines:
    traces: { receivers: [otlp], exporters: [otlp_http/jaeger] }
    metrics: { receivers: [otlp], exporters: [otlp_http/prometheus] }
