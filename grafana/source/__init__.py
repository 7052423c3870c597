"""The one source of the alert rules and the dashboards. `python -m grafana.source` writes them."""
