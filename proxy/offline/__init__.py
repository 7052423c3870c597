"""Audits away from live traffic: of exported logs, and of stored cases under another model or prompt."""
