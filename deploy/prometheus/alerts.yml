groups:
  - name: cxrdraft
    rules:
      - alert: CxrdraftDown
        expr: absent(cxrdraft_build_info)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica answers. Read the last lines of its log.

      - alert: CxrdraftBug
        # The second half catches the first 500, when the series has no earlier sample.
        expr: |
          sum by (route) (increase(cxrdraft_requests_total{status="500"}[15m])) > 0
          or sum by (route) (
            cxrdraft_requests_total{status="500"} unless cxrdraft_requests_total offset 15m
          )
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.route }} answered 500. The log has the traceback."

      - alert: CxrdraftOverloaded
        expr: |
          sum(rate(cxrdraft_refusals_total{code="overloaded"}[5m]))
          / sum(rate(cxrdraft_requests_total{method="POST"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of requests are turned away with 503. Add replicas.

      - alert: CxrdraftSlow
        expr: |
          histogram_quantile(0.95,
            sum by (le) (rate(cxrdraft_request_seconds_bucket{route="/report"}[10m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One draft in twenty takes over 5 s. The dashboard shows in which stage.

      - alert: CxrdraftRedisDown
        expr: min(cxrdraft_cache_up) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Redis is bypassed. Drafts go on, uncached.

      - alert: CxrdraftStoreDown
        expr: min(cxrdraft_store_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The database of drafts takes no writes, so pushed studies are turned away.

      - alert: CxrdraftStoreFull
        expr: max(cxrdraft_store_full) == 1
        labels: {severity: critical}
        annotations:
          summary: The database's disk is full. Make room, or keep images for a shorter time.

      - alert: CxrdraftDeliveryParked
        expr: max by (kind) (cxrdraft_parked) > 0
        labels: {severity: critical}
        annotations:
          summary: A report was refused at {{ $labels.kind }}. GET /deliveries/parked says why.

      - alert: CxrdraftFindingAfterSigning
        expr: sum(increase(cxrdraft_late_findings_total[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: >-
            A detector reports a grave finding that a signed report lacks. The log has the
            report's id. Tell the radiologist who signed it.

      - alert: CxrdraftJobsFailing
        expr: sum by (kind) (increase(cxrdraft_jobs_total{outcome="retried"}[20m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Jobs of kind {{ $labels.kind }} have been failing for half an hour.

      - alert: CxrdraftPriorsFailing
        expr: |
          sum(increase(cxrdraft_prior_lookups_total{result="failed"}[30m]))
          > clamp_min(0.2 * sum(increase(cxrdraft_prior_lookups_total[30m])), 3)
        labels: {severity: warning}
        annotations:
          summary: Over a fifth of the searches for a prior fail. The PACS is down or slow.

      - alert: CxrdraftBacklog
        expr: max by (kind) (min_over_time(cxrdraft_backlog[30m])) > 10
        labels: {severity: warning}
        annotations:
          summary: Jobs of kind {{ $labels.kind }} have piled up for half an hour.

      - alert: CxrdraftRefusing
        expr: |
          sum by (code) (increase(cxrdraft_refusals_total{code!~"overloaded|not_found"}[1h]))
          > scalar(clamp_min(0.5 * sum(increase(cxrdraft_requests_total{method="POST"}[1h])), 20))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Most requests are refused as {{ $labels.code }}. A sender has changed.

      - record: finding_state:cxrdraft_findings:share1d
        expr: |
          sum by (finding, state) (increase(cxrdraft_findings_total[1d]))
          / on (finding) group_left ()
          (sum by (finding) (increase(cxrdraft_findings_total[1d])) > 200)

      - alert: CxrdraftFindingDrift
        expr: |
          abs(
            finding_state:cxrdraft_findings:share1d{state=~"present|indeterminate"}
            - avg_over_time(finding_state:cxrdraft_findings:share1d[7d] offset 1d)
          ) > 0.1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: >-
            The share of films with {{ $labels.finding }} {{ $labels.state }} has moved by over
            10 points since last week. Look for a new detector, processing or ward.

  # A scanner's last week is tested against its own week before or, if it is new, the whole site's.
  # Both weeks fit in Prometheus's default retention, and each has one weekend.
  - name: cxrdraft-scanners
    interval: 30m
    rules:
      - record: scanner:cxrdraft_studies:week
        expr: sum by (job, scanner) (increase(cxrdraft_scanner_studies_total[7d])) > 0
      - record: scanner:cxrdraft_studies:week_before
        expr: sum by (job, scanner) (increase(cxrdraft_scanner_studies_total[7d] offset 7d)) > 0
      - record: scanner_signal:cxrdraft_studies:week
        expr: sum by (job, scanner, signal) (increase(cxrdraft_scanner_signals_total[7d]))
      - record: scanner_signal:cxrdraft_studies:week_before
        expr: |
          sum by (job, scanner, signal) (increase(cxrdraft_scanner_signals_total[7d] offset 7d))

      - record: scanner:cxrdraft_studies:usual
        expr: |
          scanner:cxrdraft_studies:week_before
          or 0 * scanner:cxrdraft_studies:week
            + on (job) group_left () sum by (job) (scanner:cxrdraft_studies:week_before)
      - record: scanner_signal:cxrdraft_studies:usual
        expr: |
          scanner_signal:cxrdraft_studies:week_before
            and on (job, scanner) scanner:cxrdraft_studies:week_before
          or 0 * scanner_signal:cxrdraft_studies:week
            + on (job, signal) group_left ()
              sum by (job, signal) (scanner_signal:cxrdraft_studies:week_before)
            unless on (job, scanner) scanner:cxrdraft_studies:week_before

      # Anscombe's 3/8 and 3/4 make the arcsine below behave for small counts too.
      - record: scanner_signal:cxrdraft_share:week
        expr: |
          (scanner_signal:cxrdraft_studies:week + 0.375)
          / on (job, scanner) group_left () (scanner:cxrdraft_studies:week + 0.75)
      - record: scanner_signal:cxrdraft_share:usual
        expr: |
          (scanner_signal:cxrdraft_studies:usual + 0.375)
          / on (job, scanner) group_left () (scanner:cxrdraft_studies:usual + 0.75)
      - record: scanner_signal:cxrdraft_drift:z
        expr: |
          2 * (
            asin(sqrt(scanner_signal:cxrdraft_share:week))
            - asin(sqrt(scanner_signal:cxrdraft_share:usual))
          ) / on (job, scanner) group_left () sqrt(
            1 / (scanner:cxrdraft_studies:week + 0.5) + 1 / (scanner:cxrdraft_studies:usual + 0.5)
          )

      - alert: CxrdraftScannerDrift
        expr: |
          abs(scanner_signal:cxrdraft_share:week - scanner_signal:cxrdraft_share:usual) > 0.05
          and abs(scanner_signal:cxrdraft_drift:z) > 4.5
        labels: {severity: warning}
        annotations:
          summary: >-
            On {{ $labels.scanner }}, the share of studies with "{{ $labels.signal }}" is
            {{ $value | humanizePercentage }} away from the usual. Look at some of its films.
