# For `promtool test rules`.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 5m

tests:
  - name: a healthy service raises nothing
    interval: 1m
    input_series:
      - {series: cxrdraft_build_info, values: 1x120}
      - {series: cxrdraft_cache_up, values: 1x120}
      - {series: cxrdraft_store_up, values: 1x120}
      - {series: cxrdraft_store_full, values: 0x120}
      - {series: cxrdraft_late_findings_total, values: 2x120}
      - {series: 'cxrdraft_parked{kind="sr"}', values: 0x120}
      - {series: 'cxrdraft_jobs_total{kind="sr",outcome="retried"}', values: 0x20 3x100}
      - {series: 'cxrdraft_prior_lookups_total{result="failed"}', values: 0+1x120}
      - {series: 'cxrdraft_prior_lookups_total{result="found"}', values: 0+9x120}
      - {series: 'cxrdraft_backlog{kind="draft"}', values: 0x50 90x5 0x70}
      - {series: 'cxrdraft_requests_total{method="POST",route="/report",status="200"}', values: 0+99x120}
      - {series: 'cxrdraft_requests_total{method="POST",route="/report",status="500"}', values: 1x120}
      - {series: 'cxrdraft_refusals_total{code="overloaded"}', values: 0+1x120}
      - {series: 'cxrdraft_refusals_total{code="lateral"}', values: 0+9x120}
      - {series: 'cxrdraft_request_seconds_bucket{route="/report",le="1"}', values: 0+99x120}
      - {series: 'cxrdraft_request_seconds_bucket{route="/report",le="+Inf"}', values: 0+99x120}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 1h, exp_samples: []}

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: cxrdraft_cache_up, values: 0x120}
      - {series: cxrdraft_store_up, values: 0x120}
      - {series: cxrdraft_store_full, values: 1x120}
      - {series: cxrdraft_late_findings_total, values: 0x50 1x70}
      - {series: 'cxrdraft_parked{kind="mllp"}', values: 1x120}
      - {series: 'cxrdraft_jobs_total{kind="sr",outcome="retried"}', values: 0+2x120}
      - {series: 'cxrdraft_prior_lookups_total{result="failed"}', values: 0+1x120}
      - {series: 'cxrdraft_backlog{kind="sr"}', values: 0+1x120}
      - {series: 'cxrdraft_requests_total{method="POST",route="/report",status="422"}', values: 0+99x120}
      - {series: 'cxrdraft_requests_total{method="POST",route="/report",status="500"}', values: _x55 1x60}
      - {series: 'cxrdraft_refusals_total{code="overloaded"}', values: 0+20x120}
      - {series: 'cxrdraft_refusals_total{code="lateral"}', values: 0+70x120}
      - {series: 'cxrdraft_request_seconds_bucket{route="/report",le="5"}', values: 0+50x120}
      - {series: 'cxrdraft_request_seconds_bucket{route="/report",le="10"}', values: 0+99x120}
      - {series: 'cxrdraft_request_seconds_bucket{route="/report",le="+Inf"}', values: 0+99x120}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="CxrdraftDown"}', value: 1}
          - {labels: '{alertname="CxrdraftBug"}', value: 1}
          - {labels: '{alertname="CxrdraftStoreFull"}', value: 1}
          - {labels: '{alertname="CxrdraftDeliveryParked"}', value: 1}
          - {labels: '{alertname="CxrdraftFindingAfterSigning"}', value: 1}
          - {labels: '{alertname="CxrdraftJobsFailing"}', value: 1}
          - {labels: '{alertname="CxrdraftPriorsFailing"}', value: 1}
          - {labels: '{alertname="CxrdraftOverloaded"}', value: 1}
          - {labels: '{alertname="CxrdraftSlow"}', value: 1}
          - {labels: '{alertname="CxrdraftRedisDown"}', value: 1}
          - {labels: '{alertname="CxrdraftStoreDown"}', value: 1}
          - {labels: '{alertname="CxrdraftBacklog"}', value: 1}
          - {labels: '{alertname="CxrdraftRefusing"}', value: 1}

  - name: edema triples on the third day, and fracture does not
    interval: 1h
    input_series:
      - {series: 'cxrdraft_findings_total{finding="edema",state="present"}', values: 0+10x48 510+30x24}
      - {series: 'cxrdraft_findings_total{finding="edema",state="absent"}', values: 0+90x48 4390+70x24}
      - {series: 'cxrdraft_findings_total{finding="fracture",state="present"}', values: 0+5x73}
      - {series: 'cxrdraft_findings_total{finding="fracture",state="absent"}', values: 0+95x73}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="CxrdraftFindingDrift"}', eval_time: 48h, exp_samples: []}
      - expr: count by (finding) (ALERTS{alertname="CxrdraftFindingDrift",alertstate="firing"})
        eval_time: 72h
        exp_samples:
          - {labels: '{finding="edema"}', value: 1}
