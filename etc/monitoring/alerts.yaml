# Prometheus alert rules for sadvised, which must be scraped under the job name "sadvise".
# None of these means that a job is harmed: without advice, jobs run as plain Slurm would run them.
groups:
  - name: sadvise
    rules:
      - alert: SadviseDown
        expr: up{job="sadvise"} == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "sadvised does not answer, so jobs get no advice and their outcomes are missed"}

      - alert: SadvisePluginSilent
        expr: >
          increase(sadvise_parallel_jobs_total[1h]) >= 5
          and increase(sadvise_answer_seconds_count[1h]) == 0
          and sadvise_enabled == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Jobs run but the plugin has stopped asking, as after an upgrade of Slurm. Run sadvise doctor on a login node"}

      - alert: SadviseQuestionsLost
        expr: >
          increase(sadvise_unasked_jobs_total[1h]) >= 5
          and increase(sadvise_unasked_jobs_total[1h]) > 0.1 * increase(sadvise_submitted_jobs_total[1h])
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over 10% of jobs reach Slurm without asking. sadvise doctor names the host"}

      - alert: SadviseAnswersLate
        expr: rate(sadvise_late_answers_total[15m]) > 0.05 * rate(sadvise_answer_seconds_count[15m])
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Over 5% of jobs wait out deadline_ms and get no advice"}

      - alert: SadviseSelectorGone
        expr: >
          sadvise_selector_connected == 0 and max_over_time(sadvise_selector_connected[1d]) == 1
          and sadvise_slurm_reachable == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The selector no longer reports, as after an upgrade of Slurm or a failover. See slurmctld's log"}

      - alert: SadviseStartsMissed
        expr: >
          increase(sadvise_selector_missed_total[1h]) >= 20
          and 4 * increase(sadvise_selector_missed_total[1h]) >= increase(sadvise_selector_decided_total[1h])
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "A fifth or more of the starts that need a decision get none, and keep Slurm's nodes"}

      - alert: SadviseDatabaseFailing
        expr: sadvise_database_failing == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The database cannot be written. sadvise status says why"}

      - alert: SadviseDatabaseMissing
        expr: sadvise_database_missing_time_seconds > 0 and time() - sadvise_database_missing_time_seconds < 86400
        labels: {severity: critical}
        annotations: {summary: "sadvised found its database gone, and began with an empty one. Restore a backup"}

      - alert: SadviseHintsDirectoryFailing
        expr: sadvise_hints_directory_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Hints and node verdicts cannot be written. sadvise status says why"}

      - alert: SadviseLosingRecords
        expr: delta(sadvise_lost_records[1h]) > 10
        labels: {severity: warning}
        annotations: {summary: "Records of the kind {{ $labels.kind }} are being lost"}

      - alert: SadviseSlurmUnreachable
        expr: sadvise_slurm_reachable == 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "sadvised cannot read slurmctld"}

      - alert: SadviseChildEnded
        expr: >
          sadvise_can_set_weights == 0 and max_over_time(sadvise_can_set_weights[1d]) == 1
          unless sadvise_selector_connected == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "sadvise-weights has ended, so no nodes are chosen. Restart sadvised"}

      - alert: SadviseReloadFailed
        expr: sadvise_reload_failed == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "sadvised has refused its new configuration. sadvise audit says why"}

      - alert: SadviseBackupOld
        expr: time() - sadvise_last_backup_time_seconds > 7 * 86400
        for: 1d
        labels: {severity: info}
        annotations: {summary: "The database has no backup from the last week"}

      - alert: SadvisePausedLong
        expr: sadvise_paused == 1
        for: 1d
        labels: {severity: info}
        annotations: {summary: "Advice has been paused for a day"}

      - alert: SadviseFault
        expr: sadvise_fault_since_time_seconds
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.kind }} {{ $labels.name }} has a fault: {{ $labels.symptom }}. See sadvise faults"}

      - alert: SadviseNewSuspects
        expr: delta(sadvise_nodes{verdict="suspect"}[1h]) > 0
        labels: {severity: info}
        annotations: {summary: "More nodes are suspect than an hour ago. See sadvise faults"}
