"""Metrics for Prometheus and spans for OpenTelemetry. Each process imports only the one that it needs."""
