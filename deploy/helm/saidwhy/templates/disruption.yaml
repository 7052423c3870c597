{{- if .Values.fleet.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "saidwhy.name" . }}
  labels: {{- include "saidwhy.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "saidwhy.selector" (list . "serve") | nindent 6 }}
{{- end }}
