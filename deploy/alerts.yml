# Prometheus alert rules, for a scrape job named lbs.
groups:
  - name: lbs
    rules:
      - alert: LbsDown
        expr: up{job="lbs"} == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."
      - alert: LbsStale
        expr: lbs_change_lag_seconds > 5
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot follow the store, so it may list what has sold out."
      - alert: LbsFailing
        expr: >
          sum by (instance) (rate(lbs_calls_total{rpc!="Track", code=~"Internal|Unavailable|Unknown"}[5m]))
          / sum by (instance) (rate(lbs_calls_total{rpc!="Track"}[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "Over 1% of calls to {{ $labels.instance }} fail. Read its log."
      - alert: LbsBacklogFilling
        expr: lbs_backlog_ratio > 0.75
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} will soon refuse writes, because refreshes fail or lag."
      - alert: LbsDiskFilling
        expr: >
          lbs_disk_free_bytes < 0.1 * lbs_disk_size_bytes
          or predict_linear(lbs_disk_free_bytes[6h], 24 * 3600) < 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "The disk of {{ $labels.instance }} is nine tenths full, or will be full within a day."
      - alert: LbsDiskFull
        expr: lbs_disk_full == 1
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} refuses writes until its disk has room."
      - alert: LbsStoreDamaged
        expr: lbs_calls_total{code="DataLoss"} > 0
        labels: {severity: page}
        annotations:
          summary: "Calls to {{ $labels.instance }} have met damage in the store. Restore a backup."
      - alert: LbsShedding
        expr: rate(lbs_shed_total{limit=~"in_flight|streams"}[5m]) > 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} is at its {{ $labels.limit }} limit. Add a server, or raise the limit."
      - alert: LbsStreamStopped
        expr: lbs_stream_stopped > 0
        labels: {severity: page}
        annotations:
          summary: "A topic of {{ $labels.kind }} waits for lbs resume. The log of {{ $labels.instance }} says why."
      - alert: LbsStreamDeadLetters
        expr: increase(lbs_stream_dead_letters_total[1h]) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} has refused some {{ $labels.kind }}. The dead-letter topic has them, with the reasons."
      - alert: LbsStreamLostMessages
        expr: lbs_stream_lost_total > 0
        labels: {severity: ticket}
        annotations:
          summary: "Kafka deleted {{ $labels.kind }} before {{ $labels.instance }} read them. Import them again from their source."
      - alert: LbsFencesBehind
        expr: lbs_fence_lag_seconds > 30
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} is late in finding crossings. Read its log, or add a server."
      - alert: LbsCrossingsUndelivered
        expr: lbs_delivery_lag_seconds > 300
        labels: {severity: page}
        annotations:
          summary: "Crossings have waited five minutes for the {{ $labels.to }}. The log of {{ $labels.instance }} says why."
      - alert: LbsCrossingsDropped
        expr: increase(lbs_webhook_abandoned_total[1h]) > 0 or increase(lbs_delivery_gaps_total[1h]) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} has given up on some crossings. Those still kept can be read with lbs crossings."
      - alert: LbsSlow
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(lbs_call_duration_seconds_bucket{rpc="Nearby"}[5m]))) > 0.1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "Nearby's p99 on {{ $labels.instance }} is over 100 ms. If the cache misses often, raise --cache."
      - alert: LbsRefreshOverdue
        expr: lbs_refresh_age_seconds > 3600
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "No refresh has succeeded for an hour, so the personal model is ageing."
