# Alert rules for Prometheus. docs/operations.md has the scrape job that they expect.
groups:
  - name: roadqa
    rules:
      - alert: RoadQADown
        expr: up{job="roadqa"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "RoadQA does not answer, or refuses the metrics token"}
      - alert: RoadQAServiceDown
        expr: roadqa_service_up{service!="mail"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "RoadQA cannot use its {{ $labels.service }}"}
      - alert: RoadQAMailDown
        expr: roadqa_service_up{service="mail"} == 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: RoadQA cannot use its mail server}
      - alert: RoadQANoWorker
        expr: roadqa_workers{queue="quick"} == 0 or (roadqa_workers == 0 and roadqa_jobs_waiting > 0)
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "The {{ $labels.queue }} queue has no worker"}
      - alert: RoadQALongWait
        expr: >-
          roadqa_oldest_wait_seconds{queue=~"quick|live"} > 300
          or roadqa_oldest_wait_seconds{queue="batch"} > 6 * 3600
          or roadqa_oldest_wait_seconds{queue="training"} > 48 * 3600
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A job has waited {{ $value | humanizeDuration }} on the {{ $labels.queue }} queue"}
      - alert: RoadQAJobsFailing
        expr: increase(roadqa_jobs_total{outcome="failed"}[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: "A job on the {{ $labels.queue }} queue failed through a fault of the system"}
      - alert: RoadQARequestsFailing
        expr: >-
          sum by (instance) (rate(roadqa_http_requests_total{status=~"5..", route!="healthz"}[10m]))
          / sum by (instance) (rate(roadqa_http_requests_total{route!="healthz"}[10m])) > 0.02
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Over 2% of requests fail}
      - alert: RoadQADiskLow
        expr: roadqa_disk_free_bytes < 5 * 1024 ^ 3
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The disk of {{ $labels.host }} has {{ $value | humanize1024 }}B left"}
      - alert: RoadQABackupOld
        expr: time() - roadqa_last_backup_timestamp_seconds > 48 * 3600 and roadqa_storage_used_bytes > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: RoadQA has had no good backup for two days}
