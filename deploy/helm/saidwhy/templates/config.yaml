apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "saidwhy.name" . }}
  labels: {{- include "saidwhy.labels" . | nindent 4 }}
data:
  saidwhy.yaml: {{ toJson .Values.config | quote }}
