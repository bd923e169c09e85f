# Set the image and the claim, which must be ReadWriteMany. The N in --part must equal `completions`.
apiVersion: batch/v1
kind: Job
metadata:
  name: synthrender
spec:
  completionMode: Indexed
  completions: 32
  parallelism: 32
  backoffLimitPerIndex: 5
  template:
    spec:
      restartPolicy: Never
      securityContext:
        runAsUser: 1000
        runAsNonRoot: true
        fsGroup: 1000
      containers:
        - name: render
          image: synthrender:latest
          args: [render, synhuman, -o, /data/train, --part, $(PART)/32]
          env:
            - name: PART
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          # Workers are fitted to these limits. For a GPU add `nvidia.com/gpu: 1`, and raise the memory to 16Gi.
          resources:
            limits: {cpu: "8", memory: 12Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: synthrender-data}
        - name: scratch
          emptyDir: {}
