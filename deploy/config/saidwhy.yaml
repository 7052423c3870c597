# The Compose stack's settings. Reload them with `docker compose kill -s HUP saidwhy`.
sample_rate: 0.02
daily_tokens: 2000000
public_url: http://localhost:9464
