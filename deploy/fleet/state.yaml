# One small file for each delivered cluster, shared by all shards, so that a retry or a later Job skips those.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: retrospan-state
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 1Gi }
