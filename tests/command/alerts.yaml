# For `promtool test rules`. Each instance ends a job a minute.
rule_files: [../../etc/monitoring/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'sadvise_parallel_jobs_total{instance="asking"}', values: 0+1x180}
      - {series: 'sadvise_answer_seconds_count{instance="asking"}', values: 0+3x180}
      - {series: 'sadvise_enabled{instance="asking"}', values: 1+0x180}
      - {series: 'sadvise_parallel_jobs_total{instance="off"}', values: 0+1x180}
      - {series: 'sadvise_answer_seconds_count{instance="off"}', values: 0+0x180}
      - {series: 'sadvise_enabled{instance="off"}', values: 0+0x180}
      - {series: 'sadvise_parallel_jobs_total{instance="stops"}', values: 0+1x180}
      - {series: 'sadvise_answer_seconds_count{instance="stops"}', values: 0+3x60 180+0x120}
      - {series: 'sadvise_enabled{instance="stops"}', values: 1+0x180}
    alert_rule_test:
      - {eval_time: 100m, alertname: SadvisePluginSilent, exp_alerts: []}
      - eval_time: 140m
        alertname: SadvisePluginSilent
        exp_alerts:
          - exp_labels: {instance: stops, severity: warning}
            exp_annotations:
              summary: Jobs run but the plugin has stopped asking, as after an upgrade of Slurm. Run sadvise doctor on a login node

  # Of ten jobs a minute, none, one in twenty or nine do not ask.
  - interval: 1m
    input_series:
      - {series: 'sadvise_submitted_jobs_total{instance="asking"}', values: 0+10x60}
      - {series: 'sadvise_unasked_jobs_total{instance="asking"}', values: 0+0x60}
      - {series: 'sadvise_submitted_jobs_total{instance="few"}', values: 0+10x60}
      - {series: 'sadvise_unasked_jobs_total{instance="few"}', values: 0+0.5x60}
      - {series: 'sadvise_submitted_jobs_total{instance="overloaded"}', values: 0+10x60}
      - {series: 'sadvise_unasked_jobs_total{instance="overloaded"}', values: 0+9x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: SadviseQuestionsLost
        exp_alerts:
          - exp_labels: {instance: overloaded, severity: warning}
            exp_annotations:
              summary: Over 10% of jobs reach Slurm without asking. sadvise doctor names the host

  - interval: 1h
    input_series:
      - {series: 'sadvise_database_missing_time_seconds{instance="sound"}', values: 0+0x30}
      - {series: 'sadvise_database_missing_time_seconds{instance="empty"}', values: 60+0x30}
    alert_rule_test:
      - eval_time: 1h
        alertname: SadviseDatabaseMissing
        exp_alerts:
          - exp_labels: {instance: empty, severity: critical}
            exp_annotations:
              summary: sadvised found its database gone, and began with an empty one. Restore a backup
      - {eval_time: 25h, alertname: SadviseDatabaseMissing, exp_alerts: []}
