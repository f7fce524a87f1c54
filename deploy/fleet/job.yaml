apiVersion: batch/v1
kind: Job
metadata:
  name: retrospan-fleet
  labels: &labels
    app.kubernetes.io/name: retrospan
    app.kubernetes.io/component: fleet
spec:
  completionMode: Indexed
  completions: 16
  parallelism: 4
  # A shard with a corrupt archive delivers its other clusters and then fails. The other shards go on.
  backoffLimitPerIndex: 2
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget, status: 'True' }]
      # Wrong usage, or no log in the input: another try would end the same way.
      - action: FailIndex
        onExitCodes: { containerName: retrospan, operator: In, values: [2] }
  activeDeadlineSeconds: 86400
  template:
    metadata:
      labels: *labels
    spec:
      restartPolicy: Never
      serviceAccountName: retrospan
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: retrospan
          image: retrospan
          args:
            - convert
            - /archives
            # kustomization.yaml puts the number of completions in place of N.
            - --shard=$(JOB_COMPLETION_INDEX)/N
            - --state=/state
          envFrom:
            - configMapRef: { name: retrospan-fleet }
          # convert serves nothing to probe. What can hang it for good is a network volume that stops answering.
          livenessProbe:
            exec: { command: [stat, --file-system, /archives, /state] }
            periodSeconds: 60
            timeoutSeconds: 30
            failureThreshold: 5
          resources:
            requests: { cpu: '1', memory: 512Mi, ephemeral-storage: 2Gi }
            limits: { cpu: '2', memory: 1Gi, ephemeral-storage: 20Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: archives, mountPath: /archives, readOnly: true }
            - { name: state, mountPath: /state }
            - { name: unpacked, mountPath: /tmp }
      volumes:
        - name: archives
          persistentVolumeClaim: { claimName: retrospan-archives, readOnly: true }
        - name: state
          persistentVolumeClaim: { claimName: retrospan-state }
        # Holds one cluster's unpacked logs at a time.
        - name: unpacked
          emptyDir: { sizeLimit: 16Gi }
