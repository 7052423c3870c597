# SAIDWHY_UPSTREAM=... SAIDWHY_ADMIN_TOKEN=... docker compose -f deploy/compose.yaml up --build
# Every port is published on loopback only.
name: saidwhy

services:
  saidwhy:
    extends: {file: compose.base.yaml, service: saidwhy}
    command: [serve, --config, /etc/saidwhy/saidwhy.yaml]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:9464:9464"]
    volumes: ["data:/data"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  alertmanager:
    image: prom/alertmanager:v0.28.1
    restart: unless-stopped
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro
      - alertmanager:/alertmanager

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${SAIDWHY_ADMIN_TOKEN:-admin}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/saidwhy/faithfulness.json
    # grafana/alerting is not mounted: Prometheus runs the same rules here, and each would fire twice.
    volumes:
      - ../grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ../grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ../grafana/dashboards:/etc/grafana/saidwhy:ro
      - grafana:/var/lib/grafana

  collector:
    image: otel/opentelemetry-collector:0.131.0
    restart: unless-stopped
    volumes: ["./collector.yaml:/etc/otelcol/config.yaml:ro"]

volumes:
  data:
  prometheus:
  alertmanager:
  grafana:
