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
