# Alerts show on Alertmanager's own page until you give these receivers somewhere to send them.
route:
  receiver: tickets
  group_by: [alertname, namespace, route]
  repeat_interval: 4d
  routes:
    - matchers: [severity="page"]
      receiver: pages
      repeat_interval: 1h

receivers:
  - name: tickets
    # webhook_configs: [{url: "..."}]
  - name: pages
    # pagerduty_configs: [{routing_key: "..."}]

# One cause, one ticket.
inhibit_rules:
  - source_matchers: [alertname=~"SaidwhyDown|SaidwhyStoreDown|SaidwhyAuditorFailing"]
    target_matchers: [alertname=~"SaidwhyAuditsStopped|SaidwhyAuditsDropped|SaidwhyQueueStalled"]
    equal: [namespace]
