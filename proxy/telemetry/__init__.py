"""Metrics, spans and scores. Each process imports only the ones that it needs."""

SCOPE = "saidwhy"
"""The instrumentation scope of all that we export, by which it is known if it comes back to us."""
