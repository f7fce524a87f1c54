apiVersion: v1
kind: Namespace
metadata:
  name: retrospan-fleet
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Bound to no role: retrospan never calls the API.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: retrospan
automountServiceAccountToken: false
