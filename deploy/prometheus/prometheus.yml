global:
  scrape_interval: 15s

rule_files: [alerts.yml]

alerting:
  alertmanagers:
    - static_configs: [{targets: ["alertmanager:9093"]}]

scrape_configs:
  - job_name: saidwhy
    static_configs: [{targets: ["saidwhy:9464"]}]
  # Empty outside fleet mode. It is a job of its own so that a ready worker cannot hide a dead `serve`.
  - job_name: saidwhy-worker
    dns_sd_configs: [{names: [saidwhy-worker], type: A, port: 9464}]
