image:
  # Build deploy/Dockerfile, push it to your own registry, and name it here.
  repository: localhost/saidwhy
  tag: ""  # The chart's appVersion if empty.
  pullPolicy: IfNotPresent
  pullSecrets: []

# saidwhy's own settings file, whole. Set `upstream` here. A change rolls the pods.
config:
  sample_rate: 0.02
  daily_tokens: 2000000
  drain_seconds: 600
  auditor_memory_mb: 2048

# An existing Secret, whose keys become variables: SAIDWHY_ADMIN_TOKEN (without it, pages and API
# stay shut), SAIDWHY_REPLAY_API_KEY, and SAIDWHY_JUDGE_API_KEY if `config.judge` names a model.
# SAIDWHY_INGEST_TOKEN lets applications and collectors send traces to the admin port, and read nothing.
# A fleet also needs SAIDWHY_DATABASE_URL and SAIDWHY_REDIS_URL.
secret: ""

# More variables, such as OTEL_EXPORTER_OTLP_ENDPOINT.
env: {}

# Without a fleet there is one pod, with SQLite on this volume. It outlives the release.
storage:
  size: 12Gi
  className: ""

# Several `serve` pods, and workers that audit, on your own PostgreSQL and Redis.
fleet:
  enabled: false
  replicas: 2
  workers: 2

resources:
  # A pod that audits: the single `serve`, or a worker. Keep the limit above auditor_memory_mb.
  auditing:
    requests: {cpu: 500m, memory: 1536Mi}
    limits: {memory: 3Gi}
  # A fleet's `serve`.
  forwarding:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 1Gi}

monitoring:
  # PodMonitors and a PrometheusRule, for the Prometheus operator, with the labels that it selects.
  operator: false
  labels: {}
  # Where your on-call engineers can read docs/runbook.md.
  runbookUrl: docs/runbook.md
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboards: false

podAnnotations: {}
nodeSelector: {}
tolerations: []
