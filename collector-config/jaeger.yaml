receivers:
  otlp:
    protocols:
      http: { endpoint: 0.0.0.0:4318 }

exporters:
  jaeger_storage_exporter: { trace_storage: traces }

extensions:
  jaeger_storage:
    backends:
      # The memory store drops traces without a word once it is full, and all of them on a restart.
      traces:
        badger:
          ephemeral: false
          directories: { keys: /tmp/jaeger/keys, values: /tmp/jaeger/values }
          # Ten years from the day of loading.
          ttl: { spans: 87600h }
  jaeger_query:
    storage: { traces: traces }
    http: { endpoint: 0.0.0.0:16686 }
    grpc: { endpoint: 127.0.0.1:16685 }

service:
  telemetry:
    metrics: { level: none }
  extensions: [jaeger_storage, jaeger_query]
  pipelines:
    traces: { receivers: [otlp], exporters: [jaeger_storage_exporter] }
