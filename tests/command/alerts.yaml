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

  # After half an hour the selector stays, goes, is away for a restart, or goes with slurmctld. One site has none.
  - interval: 1m
    input_series:
      - {series: 'sadvise_selector_connected{instance="stays"}', values: 1+0x60}
      - {series: 'sadvise_slurm_reachable{instance="stays"}', values: 1+0x60}
      - {series: 'sadvise_selector_connected{instance="goes"}', values: 1+0x30 0+0x29}
      - {series: 'sadvise_slurm_reachable{instance="goes"}', values: 1+0x60}
      - {series: 'sadvise_selector_connected{instance="restarts"}', values: 1+0x37 0+0x2 1+0x19}
      - {series: 'sadvise_slurm_reachable{instance="restarts"}', values: 1+0x60}
      - {series: 'sadvise_selector_connected{instance="outage"}', values: 1+0x30 0+0x29}
      - {series: 'sadvise_slurm_reachable{instance="outage"}', values: 1+0x30 0+0x29}
      - {series: 'sadvise_selector_connected{instance="never"}', values: 0+0x60}
      - {series: 'sadvise_slurm_reachable{instance="never"}', values: 1+0x60}
    alert_rule_test:
      - eval_time: 40m
        alertname: SadviseSelectorGone
        exp_alerts:
          - exp_labels: {instance: goes, severity: warning}
            exp_annotations:
              summary: The selector no longer reports, as after an upgrade of Slurm or a failover. See slurmctld's log

  # Of ten starts a minute, one or five are missed. A quiet site misses its few.
  - interval: 1m
    input_series:
      - {series: 'sadvise_selector_decided_total{instance="few"}', values: 0+9x60}
      - {series: 'sadvise_selector_missed_total{instance="few"}', values: 0+1x60}
      - {series: 'sadvise_selector_decided_total{instance="half"}', values: 0+5x60}
      - {series: 'sadvise_selector_missed_total{instance="half"}', values: 0+5x60}
      - {series: 'sadvise_selector_decided_total{instance="quiet"}', values: 0+0x60}
      - {series: 'sadvise_selector_missed_total{instance="quiet"}', values: 0+0.1x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: SadviseStartsMissed
        exp_alerts:
          - exp_labels: {instance: half, severity: warning}
            exp_annotations:
              summary: A fifth or more of the starts that need a decision get none, and keep Slurm's nodes

  # sadvise-weights ends, at a site with the selector and at one without.
  - interval: 1m
    input_series:
      - {series: 'sadvise_can_set_weights{instance="selector"}', values: 1+0x30 0+0x29}
      - {series: 'sadvise_selector_connected{instance="selector"}', values: 1+0x60}
      - {series: 'sadvise_can_set_weights{instance="weights"}', values: 1+0x30 0+0x29}
      - {series: 'sadvise_selector_connected{instance="weights"}', values: 0+0x60}
    alert_rule_test:
      - eval_time: 40m
        alertname: SadviseChildEnded
        exp_alerts:
          - exp_labels: {instance: weights, severity: warning}
            exp_annotations:
              summary: sadvise-weights has ended, so no nodes are chosen. Restart sadvised

  # One fault lasts, and one is cleared at once.
  - interval: 1m
    input_series:
      - {series: 'sadvise_fault_since_time_seconds{kind="node", name="n02", symptom="latency"}', values: 1000+0x30}
      - {series: 'sadvise_fault_since_time_seconds{kind="node", name="n03", symptom="latency"}', values: 1000+0x5 stale}
    alert_rule_test:
      - eval_time: 12m
        alertname: SadviseFault
        exp_alerts:
          - exp_labels: {kind: node, name: n02, symptom: latency, severity: warning}
            exp_annotations:
              summary: "The node n02 has a fault: latency. See sadvise faults"
