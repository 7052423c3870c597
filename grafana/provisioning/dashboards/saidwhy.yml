apiVersion: 1
providers:
  - name: saidwhy
    folder: saidwhy
    type: file
    options:
      path: /etc/grafana/saidwhy  # Mount grafana/dashboards here.
