apiVersion: v1
kind: Namespace
metadata:
  name: retrospan
  labels:
    # No stricter level allows a hostPath volume.
    pod-security.kubernetes.io/enforce: privileged
---
# Bound to no role: retrospan never calls the API.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: retrospan
automountServiceAccountToken: false
