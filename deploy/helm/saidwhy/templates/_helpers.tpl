{{- define "saidwhy.name" -}}
{{- contains "saidwhy" .Release.Name | ternary .Release.Name (printf "%s-saidwhy" .Release.Name) | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "saidwhy.labels" -}}
app.kubernetes.io/name: saidwhy
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes a list of the root and the command, `serve` or `worker`. */}}
{{- define "saidwhy.selector" -}}
{{ include "saidwhy.labels" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}
