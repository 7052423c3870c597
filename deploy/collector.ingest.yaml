# Sends your applications' traces and logs to saidwhy. Add its exporter to the pipelines that you have.
receivers:
  otlp:
    protocols:
      http: {endpoint: "localhost:4318"}
exporters:
  otlphttp/saidwhy:
    endpoint: ${env:SAIDWHY_URL:-http://localhost:9464}
    headers: {Authorization: "Bearer ${env:SAIDWHY_INGEST_TOKEN}"}
service:
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [otlphttp/saidwhy]
    logs:
      receivers: [otlp]
      exporters: [otlphttp/saidwhy]
