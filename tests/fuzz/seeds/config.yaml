server: head:6830
database: /var/lib/sadvise/sadvise.db
mode: apply
advise: [fast, verbose]
deadline_ms: 250
partitions: {a: {mode: shadow, hints: no}, b: {advise: off}}
exclude_users: ann,bob
mpi: [openmpi-4.1, mpich-4.0]
network: {latency_us: 2, node_mb_s: 12500}
routing: updown
routine_probing:
  nodes_per_job: 4
