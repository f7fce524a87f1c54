# Converts a volume of archives, one cluster each, in parallel shards. Set the image and the endpoint, make a claim
# named retrospan-archives in the namespace, then:
#   kubectl apply -k deploy/fleet
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: retrospan-fleet
resources:
  - namespace.yaml
  - state.yaml
  - job.yaml
images:
  # No image is published. Build one from the Dockerfile, and push it where the nodes can pull it.
  - name: retrospan
    newName: registry.example.com/retrospan
    newTag: 0.1.0
configMapGenerator:
  - name: retrospan-fleet
    literals:
      - OTEL_EXPORTER_OTLP_ENDPOINT=http://otel-collector.observability:4318
# The N of --shard I/N is the Job's number of completions. If the two differed, clusters would be left out.
replacements:
  - source: { kind: Job, name: retrospan-fleet, fieldPath: spec.completions }
    targets:
      - select: { kind: Job, name: retrospan-fleet }
        fieldPaths: ['spec.template.spec.containers.[name=retrospan].args.2']
        options: { delimiter: /, index: 1 }
