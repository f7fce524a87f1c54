storage:
  tsdb:
    # Both count back from the newest sample. With the defaults, loading a newer log would make Prometheus refuse
    # older ones, and delete those that it already holds.
    out_of_order_time_window: 20y
    retention: { time: 100y }

otlp:
  # Other resource attributes reach only target_info, so series that differ in nothing else would collide.
  promote_resource_attributes: [k8s.cluster.name, k8s.node.name]
