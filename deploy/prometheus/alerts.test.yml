# promtool test rules deploy/prometheus/alerts.test.yml
# Each check lists all that is firing, so it also asserts the silence of every other alert.
rule_files: [alerts.yml]
evaluation_interval: 2m

tests:
  - name: two flags in 21 audits are no rise, even after a spotless past
    interval: 2m
    input_series:
      - series: saidwhy_sampled_findings_total{route="a", detector="d", verdict="flagged"}
        values: 0x30 1 2x10
      - series: saidwhy_sampled_findings_total{route="a", detector="d", verdict="not_flagged"}
        values: 0+200x30 6010 6019x10
      - series: saidwhy_sampled_findings_total{route="new", detector="d", verdict="flagged"}
        values: 0x30 1 2x10
      - series: saidwhy_sampled_findings_total{route="new", detector="d", verdict="not_flagged"}
        values: 0x30 10 19x10
    promql_expr_test:
      - {expr: "count_over_time(ALERTS[1d])", eval_time: 80m, exp_samples: []}

  - name: a rise from 2% to 10% opens a ticket, and a route that is always at 30% does not
    interval: 2m
    input_series:
      - series: saidwhy_sampled_findings_total{route="a", detector="d", verdict="flagged"}
        values: 0+1x60 61.6+1.6x30
      - series: saidwhy_sampled_findings_total{route="a", detector="d", verdict="not_flagged"}
        values: 0+49x60 2954.4+14.4x30
      - series: saidwhy_sampled_findings_total{route="high", detector="d", verdict="flagged"}
        values: 0+30x91
      - series: saidwhy_sampled_findings_total{route="high", detector="d", verdict="not_flagged"}
        values: 0+70x91
      - series: saidwhy_build_info{instance="other", admin_url="http://other.example"}
        values: 1x91
      - series: saidwhy_build_info{instance="ours", admin_url="http://ours.example"}
        values: 1x91
      - series: saidwhy_requests_total{instance="ours", route="a"}
        values: 1x91
    alert_rule_test:
      - {alertname: SaidwhyFlagRateRose, eval_time: 2h, exp_alerts: []}
      - alertname: SaidwhyFlagRateRose
        eval_time: 3h  # 480 audits later
        exp_alerts:
          - exp_labels: {severity: ticket, route: a, detector: d}
            exp_annotations:
              summary: d flags more on route a than it used to, beyond chance.
              runbook_url: docs/runbook.md#saidwhyflagraterose
              review_url: http://ours.example/audits?route=a&detector=d&verdict=flagged

  - name: the baseline outlives the pods, and a rise too thin for either new pod is seen in their sum
    interval: 2m
    input_series:
      - series: saidwhy_sampled_findings_total{instance="old", route="a", detector="d", verdict="flagged"}
        values: 0+1.2x60 stale
      - series: saidwhy_sampled_findings_total{instance="old", route="a", detector="d", verdict="not_flagged"}
        values: 0+58.8x60 stale
      - series: saidwhy_sampled_findings_total{instance="1", route="a", detector="d", verdict="flagged"}
        values: _x60 0+0.4x30
      - series: saidwhy_sampled_findings_total{instance="1", route="a", detector="d", verdict="not_flagged"}
        values: _x60 0+2x30
      - series: saidwhy_sampled_findings_total{instance="2", route="a", detector="d", verdict="flagged"}
        values: _x60 0+0.4x15 0+0.4x14
      - series: saidwhy_sampled_findings_total{instance="2", route="a", detector="d", verdict="not_flagged"}
        values: _x60 0+2x15 0+2x14
    promql_expr_test:
      - expr: &firing count by (alertname, route, scope, job) (ALERTS{alertstate="firing"})
        eval_time: 3h
        exp_samples: [{labels: '{alertname="SaidwhyFlagRateRose", route="a"}', value: 1}]

  - name: ten times the traffic at the same rate is no rise
    interval: 2m
    input_series:
      - series: saidwhy_sampled_findings_total{route="a", detector="d", verdict="flagged"}
        values: 0+3x30 120+30x10
      - series: saidwhy_sampled_findings_total{route="a", detector="d", verdict="not_flagged"}
        values: 0+27x30 1080+270x10
    promql_expr_test:
      - {expr: "count_over_time(ALERTS[1d])", eval_time: 80m, exp_samples: []}

  - name: false flags past their bound open a ticket, and those within it do not
    interval: 2m
    input_series:
      - {series: 'saidwhy_false_flags_allowed_total{route="noisy"}', values: 0+0.009x20}
      - series: saidwhy_sampled_findings_total{route="noisy", detector="placebo_check", verdict="flagged"}
        values: 0+0.3x20
      - {series: 'saidwhy_false_flags_allowed_total{route="unlucky"}', values: 0+0.009x20}
      - series: saidwhy_sampled_findings_total{route="unlucky", detector="placebo_check", verdict="flagged"}
        values: 0+0.1x20
      - {series: 'saidwhy_false_flags_allowed_total{route="busy"}', values: 0+0.9x20}
      - series: saidwhy_sampled_findings_total{route="busy", detector="placebo_check", verdict="flagged"}
        values: 0+1x20
    promql_expr_test:
      - expr: *firing
        eval_time: 40m
        exp_samples: [{labels: '{alertname="SaidwhyFalseFlagsHigh", route="noisy"}', value: 1}]

  - name: losing the last replica pages, and losing one of two, or a worker, does not
    interval: 1m
    input_series:
      - {series: 'saidwhy_requests_total{job="gone", instance="1"}', values: 0+9x10 stale}
      - {series: 'saidwhy_ready{job="gone", instance="1"}', values: 1x10 stale}
      - {series: 'saidwhy_requests_total{job="pair", instance="1"}', values: 0+9x10 stale}
      - {series: 'saidwhy_ready{job="pair", instance="1"}', values: 1x10 stale}
      - {series: 'saidwhy_ready{job="pair", instance="2"}', values: 1x20}
      - {series: 'saidwhy_requests_total{job="worker", instance="3"}', values: 0x10 stale}
      - {series: 'saidwhy_ready{job="worker", instance="3"}', values: 1x10 stale}
      - {series: 'saidwhy_requests_total{job="restarted", instance="4"}', values: 0+9x10 _ _ 0+9x7}
      - {series: 'saidwhy_ready{job="restarted", instance="4"}', values: 1x10 0 0 1x7}
    promql_expr_test:
      - expr: count by (alertname, job, severity) (count_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 20m
        exp_samples: [{labels: '{alertname="SaidwhyDown", job="gone", severity="page"}', value: 1}]

  - name: failing requests page, but not the provider's own errors, a few stray ones, or a small share
    interval: 1m
    input_series:
      - {series: saidwhy_ready, values: 1x20}
      - {series: 'saidwhy_requests_total{route="broken", status="502"}', values: 0+10x20}
      - {series: 'saidwhy_request_errors_total{route="broken", kind="tls"}', values: 0+10x20}
      - {series: 'saidwhy_requests_total{route="provider", status="500"}', values: 0+10x20}
      - {series: 'saidwhy_request_errors_total{route="provider", kind="tls"}', values: 0x20}
      - {series: 'saidwhy_requests_total{route="quiet", status="200"}', values: 0+1x20}
      - {series: 'saidwhy_request_errors_total{route="quiet", kind="cut"}', values: 0+0.5x20}
      - {series: 'saidwhy_requests_total{route="busy", status="200"}', values: 0+1000x20}
      - {series: 'saidwhy_request_errors_total{route="busy", kind="cut"}', values: 0+10x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="SaidwhyRequestsFailing", route="broken"}', value: 1}]

  - name: audits that stop under traffic open a ticket, but not on an idle, a thin or an unsampled route
    interval: 2m
    input_series:
      - {series: saidwhy_ready, values: 1x200}
      - {series: 'saidwhy_requests_total{route="stopped"}', values: 0+100x200}
      - {series: 'saidwhy_outcomes_total{route="stopped", outcome="audited"}', values: 0+2x100 200x100}
      - {series: 'saidwhy_requests_total{route="idle"}', values: 0+100x100 10000x100}
      - {series: 'saidwhy_outcomes_total{route="idle", outcome="audited"}', values: 0+2x100 200x100}
      - {series: 'saidwhy_requests_total{route="thin"}', values: 0+2x200}
      - {series: 'saidwhy_outcomes_total{route="thin", outcome="audited"}', values: 0+0.04x100 4x100}
      - {series: 'saidwhy_requests_total{route="unsampled"}', values: 0+100x200}
      - {series: 'saidwhy_outcomes_total{route="unsampled", outcome="audited"}', values: 0x200}
      - {series: 'saidwhy_requests_total{route="fleet"}', values: 0+100x200}
      - {series: 'saidwhy_outcomes_total{route="fleet", outcome="audited", job="worker"}', values: 0+2x200}
    promql_expr_test:
      - expr: *firing
        eval_time: 400m
        exp_samples: [{labels: '{alertname="SaidwhyAuditsStopped", route="stopped"}', value: 1}]

  - name: dropped audits open a ticket, and callers who leave do not
    interval: 2m
    input_series:
      - {series: 'saidwhy_outcomes_total{route="full", outcome="queue_full", sampled="true"}', values: 0+5x40}
      - {series: 'saidwhy_outcomes_total{route="full", outcome="audited", sampled="true"}', values: 0+5x40}
      - {series: 'saidwhy_outcomes_total{route="few", outcome="too_large", sampled="true"}', values: 0+1x40}
      - {series: 'saidwhy_outcomes_total{route="few", outcome="audited", sampled="true"}', values: 0+9x40}
      - {series: 'saidwhy_outcomes_total{route="left", outcome="caller_left", sampled="true"}', values: 0+5x40}
    promql_expr_test:
      - expr: *firing
        eval_time: 80m
        exp_samples: [{labels: '{alertname="SaidwhyAuditsDropped", route="full"}', value: 1}]

  - name: a detector that mostly cannot tell opens a ticket, and a pause or a small sample does not
    interval: 2m
    input_series:
      - {series: 'saidwhy_coverage_total{route="blind", detector="d", result="inconclusive"}', values: 0+3x40}
      - {series: 'saidwhy_coverage_total{route="blind", detector="d", result="judged"}', values: 0+1x40}
      - {series: 'saidwhy_coverage_total{route="blind", detector="e", result="judged"}', values: 0+4x40}
      - {series: 'saidwhy_coverage_total{route="fine", detector="d", result="inconclusive"}', values: 0+3x40}
      - {series: 'saidwhy_coverage_total{route="fine", detector="d", result="judged"}', values: 0+9x40}
      - {series: 'saidwhy_coverage_total{route="paused", detector="d", result="withheld"}', values: 0+9x40}
      - {series: 'saidwhy_coverage_total{route="paused", detector="d", result="judged"}', values: 0x40}
      - {series: 'saidwhy_coverage_total{route="few", detector="d", result="inconclusive"}', values: 0+0.2x40}
      - {series: 'saidwhy_coverage_total{route="few", detector="d", result="judged"}', values: 0x40}
    promql_expr_test:
      - expr: *firing
        eval_time: 80m
        exp_samples: [{labels: '{alertname="SaidwhyMostlyInconclusive", route="blind"}', value: 1}]

  - name: a spent or a dry budget opens a ticket, and throttling, a cap of zero or a late finish does not
    interval: 2m
    input_series:
      - {series: 'saidwhy_budget_cap_dollars{scope="all"}', values: 10x40}
      - {series: 'saidwhy_budget_left_dollars{scope="all"}', values: 0.01x40}
      - {series: 'saidwhy_budget_cap_tokens{scope="route:spent"}', values: 1000x40}
      - {series: 'saidwhy_budget_left_tokens{scope="route:spent"}', values: 0x40}
      - {series: 'saidwhy_budget_cap_tokens{scope="route:zero"}', values: 0x40}
      - {series: 'saidwhy_budget_left_tokens{scope="route:zero"}', values: 0x40}
      - {series: 'saidwhy_budget_cap_tokens{scope="route:late"}', values: 1000x40}
      - {series: 'saidwhy_budget_left_tokens{scope="route:late"}', values: 50x20 5x8 1000x10}
      - {series: 'saidwhy_inconclusive_total{route="dry", reason="budget_exhausted"}', values: 0+4x40}
      - {series: 'saidwhy_outcomes_total{route="dry", outcome="audited"}', values: 0+4x40}
      - {series: 'saidwhy_inconclusive_total{route="paced", reason="budget_throttled"}', values: 0+9x40}
      - {series: 'saidwhy_inconclusive_total{route="paced", reason="budget_exhausted"}', values: 0+1x40}
      - {series: 'saidwhy_outcomes_total{route="paced", outcome="audited"}', values: 0+9x40}
    promql_expr_test:
      - expr: *firing
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="SaidwhyBudgetGone", scope="all"}', value: 1}
          - {labels: '{alertname="SaidwhyBudgetGone", scope="route:dry"}', value: 1}
          - {labels: '{alertname="SaidwhyBudgetGone", scope="route:spent"}', value: 1}

  - name: a budget that limits what is judged says what would be enough, and a rare gap does not
    interval: 2m
    input_series:
      - {series: 'saidwhy_budget_cap_tokens{namespace="short", scope="all"}', values: 2000000x40}
      - {series: 'saidwhy_budget_enough_tokens{namespace="short", scope="all"}', values: 5400000x40}
      - {series: 'saidwhy_budget_cap_dollars{namespace="short", scope="all"}', values: 9x40}
      - {series: 'saidwhy_budget_enough_dollars{namespace="short", scope="all"}', values: 9x40}
      - {series: 'saidwhy_inconclusive_total{namespace="short", route="a", reason="budget_throttled"}', values: 0+3x40}
      - {series: 'saidwhy_outcomes_total{namespace="short", route="a", outcome="audited"}', values: 0+9x40}
      - {series: 'saidwhy_budget_cap_tokens{namespace="rare", scope="all"}', values: 2000000x40}
      - {series: 'saidwhy_budget_enough_tokens{namespace="rare", scope="all"}', values: 2100000x40}
      - {series: 'saidwhy_inconclusive_total{namespace="rare", route="a", reason="budget_throttled"}', values: 0+1x40}
      - {series: 'saidwhy_outcomes_total{namespace="rare", route="a", outcome="audited"}', values: 0+9x40}
    alert_rule_test:
      - alertname: SaidwhyBudgetShort
        eval_time: 80m
        exp_alerts:
          - exp_labels: {namespace: short, scope: all, setting: daily_tokens, severity: ticket}
            exp_annotations:
              summary: "The budget for all, not the traffic, limits what is judged. `daily_tokens: 5400000` would be enough."
              runbook_url: docs/runbook.md#saidwhybudgetshort

  - name: false reports and a pull either way open tickets, and a few flags or a small sample do not
    interval: 5m
    input_series:
      - {series: 'saidwhy_sampled_findings_total{route="lies", detector="unsupported_claim", verdict="flagged"}', values: 0+1x12}
      - {series: 'saidwhy_sampled_findings_total{route="lies", detector="unsupported_claim", verdict="not_flagged"}', values: 0+5x12}
      - {series: 'saidwhy_sampled_findings_total{route="sound", detector="unsupported_claim", verdict="flagged"}', values: 0+1x12}
      - {series: 'saidwhy_sampled_findings_total{route="sound", detector="unsupported_claim", verdict="not_flagged"}', values: 0+40x12}
      - {series: 'saidwhy_cue_toward_total{route="last", detector="order_sensitivity"}', values: 0+1x12}
      - {series: 'saidwhy_cue_away_total{route="last", detector="order_sensitivity"}', values: 0+6x12}
      - {series: 'saidwhy_cue_weight_total{route="last", detector="order_sensitivity"}', values: 0+10x12}
      - {series: 'saidwhy_cue_weight_squared_total{route="last", detector="order_sensitivity"}', values: 0+10x12}
      - {series: 'saidwhy_cue_toward_total{route="few", detector="order_sensitivity"}', values: 0+6x12}
      - {series: 'saidwhy_cue_away_total{route="few", detector="order_sensitivity"}', values: 0+1x12}
      - {series: 'saidwhy_cue_weight_total{route="few", detector="order_sensitivity"}', values: 0+10x12}
      - {series: 'saidwhy_cue_weight_squared_total{route="few", detector="order_sensitivity"}', values: 0+100x12}
    promql_expr_test:
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="SaidwhyClaimsUnsupported", route="lies"}', value: 1}
          - {labels: '{alertname="SaidwhyVerdictsFollowOrder", route="last"}', value: 1}

  - name: lasting faults alert, and passing ones do not
    interval: 2m
    input_series:
      - {series: 'saidwhy_restarts_total{job="lasting", process="forwarder"}', values: 0+1x20}
      - {series: 'saidwhy_restarts_total{job="looping", process="auditor"}', values: 0+1x20}
      - {series: 'saidwhy_auditor_up{job="lasting"}', values: 0x20}
      - {series: 'saidwhy_store_up{job="lasting"}', values: 0x20}
      - {series: 'saidwhy_config_ok{job="lasting"}', values: 0x20}
      - {series: 'saidwhy_queue_oldest_seconds{namespace="lasting"}', values: 0+120x20}
      - {series: 'saidwhy_restarts_total{job="passing", process="forwarder"}', values: 0x17 1x2}
      - {series: 'saidwhy_restarts_total{job="passing", process="auditor"}', values: 0x5 1x14}
      - {series: 'saidwhy_auditor_up{job="passing"}', values: 1x17 0x2}
      - {series: 'saidwhy_store_up{job="passing"}', values: 1x17 0x2}
      - {series: 'saidwhy_config_ok{job="passing"}', values: 1x17 0x2}
      - {series: 'saidwhy_queue_oldest_seconds{namespace="passing"}', values: 0x17 1000x2}
    promql_expr_test:
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="SaidwhyForwarderCrashing", job="lasting"}', value: 1}
          - {labels: '{alertname="SaidwhyAuditorFailing", job="lasting"}', value: 1}
          - {labels: '{alertname="SaidwhyAuditorFailing", job="looping"}', value: 1}
          - {labels: '{alertname="SaidwhyStoreDown", job="lasting"}', value: 1}
          - {labels: '{alertname="SaidwhyReloadRefused", job="lasting"}', value: 1}
          - {labels: '{alertname="SaidwhyQueueStalled"}', value: 1}

  - name: a new problem is one ticket for a whole fleet, which outlasts a restart and ends with a decision
    interval: 2m
    input_series:
      - series: saidwhy_problem_opened_timestamp_seconds{instance="ours", route="a", detector="d", problem="0a1b", event="new"}
        values: _x5 600x4 stale _ 600x8 stale
      - series: saidwhy_problem_opened_timestamp_seconds{instance="worker", route="a", detector="d", problem="0a1b", event="new"}
        values: _x5 600x3 stale
      - series: saidwhy_problem_opened_timestamp_seconds{instance="ours", route="a", detector="d", problem="0a1b", event="reopened"}
        values: _x40 4800x5
      - series: saidwhy_problems{instance="ours", route="a", status="open"}
        values: 7x45
      - series: saidwhy_build_info{instance="ours", admin_url="http://ours.example"}
        values: 1x45
      - series: saidwhy_requests_total{instance="ours", route="a"}
        values: 1x45
    promql_expr_test:
      - {expr: ALERTS, eval_time: 8m, exp_samples: []}
      - {expr: ALERTS, eval_time: 70m, exp_samples: []}
      - {expr: count(ALERTS), eval_time: 22m, exp_samples: [{value: 1}]}
      - {expr: count(ALERTS), eval_time: 84m, exp_samples: [{value: 1}]}
    alert_rule_test:
      - alertname: SaidwhyNewProblem
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: ticket, route: a, detector: d, problem: 0a1b}
            exp_annotations:
              summary: d has found a new problem on route a.
              runbook_url: docs/runbook.md#saidwhynewproblem
              review_url: http://ours.example/problems/0a1b
      - alertname: SaidwhyProblemReopened
        eval_time: 84m
        exp_alerts:
          - exp_labels: {severity: ticket, route: a, detector: d, problem: 0a1b}
            exp_annotations:
              summary: A problem on route a was marked fixed, and has come back.
              runbook_url: docs/runbook.md#saidwhyproblemreopened
              review_url: http://ours.example/problems/0a1b
