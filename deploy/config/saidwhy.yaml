# The Compose stack's settings. To reload them:
# docker compose -f deploy/compose.yaml exec saidwhy sh -c 'kill -HUP 1'
sample_rate: 0.02
daily_tokens: 2000000
public_url: http://localhost:9464
