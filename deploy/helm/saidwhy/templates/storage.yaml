{{- if not .Values.fleet.enabled }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "saidwhy.name" . }}
  labels: {{- include "saidwhy.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep  # It holds the reviews.
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote .Values.storage.size }}}
{{- end }}
