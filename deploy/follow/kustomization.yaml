# Follows the control plane's logs on each of its nodes. Set the image and the two settings, then:
#   kubectl apply -k deploy/follow
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: retrospan
resources:
  - namespace.yaml
  - daemonset.yaml
images:
  # No image is published. Build one from the Dockerfile, and push it where the nodes can pull it.
  - name: retrospan
    newName: registry.example.com/retrospan
    newTag: 0.1.0
configMapGenerator:
  - name: retrospan-follow
    literals:
      - CLUSTER_NAME=my-cluster
      - OTEL_EXPORTER_OTLP_ENDPOINT=http://otel-collector.observability:4318
