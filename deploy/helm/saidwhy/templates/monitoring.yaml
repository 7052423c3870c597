{{- $name := include "saidwhy.name" . }}
{{- $labels := merge (include "saidwhy.labels" . | fromYaml) .Values.monitoring.labels }}
{{- if .Values.monitoring.operator }}
{{- range $command := .Values.fleet.enabled | ternary (list "serve" "worker") (list "serve") }}
---
# One job for each command, so that a ready worker cannot hide a dead `serve`.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}-{{ $command }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "saidwhy.selector" (list $ $command) | nindent 6 }}
  podMetricsEndpoints:
    - {port: admin, interval: 30s}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  {{- .Files.Get "files/alerts.yml" | replace "docs/runbook.md" .Values.monitoring.runbookUrl | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboards }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboards
  labels:
    {{- include "saidwhy.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  {{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
  saidwhy-{{ base $path }}: {{ $.Files.Get $path | quote }}
  {{- end }}
{{- end }}
