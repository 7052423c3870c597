# Sends your applications' traces and logs to saidwhy. Add its exporter to the pipelines that you have.
receivers:
  otlp:
    protocols:
      http: {endpoint: "localhost:4318"}
exporters:
  otlp_http/saidwhy:  # Before release 0.144, the collector calls it `otlphttp`.
    endpoint: ${env:SAIDWHY_URL:-http://localhost:9464}
    headers: {Authorization: "Bearer ${env:SAIDWHY_INGEST_TOKEN}"}
service:
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [otlp_http/saidwhy]
    logs:
      receivers: [otlp]
      exporters: [otlp_http/saidwhy]
