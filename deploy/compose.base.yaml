# What `serve` and the workers have in common. The other Compose files extend this one.
services:
  saidwhy:
    image: saidwhy
    build: {context: .., dockerfile: deploy/Dockerfile}
    pull_policy: build
    restart: unless-stopped
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 630s  # drain_seconds, and time to stop
    extra_hosts: ["host.docker.internal:host-gateway"]  # for a model on this machine
    volumes: ["./config:/etc/saidwhy:ro"]
    environment:  # One with no value is taken from your shell.
      SAIDWHY_UPSTREAM:
      SAIDWHY_ADMIN_TOKEN:
      SAIDWHY_INGEST_TOKEN:
      SAIDWHY_REPLAY_API_KEY:
      SAIDWHY_JUDGE:
      SAIDWHY_JUDGE_API_KEY:
      LANGFUSE_BASE_URL:
      LANGFUSE_PUBLIC_KEY:
      LANGFUSE_SECRET_KEY:
      PHOENIX_ENDPOINT:
      PHOENIX_API_KEY:
      OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4318
