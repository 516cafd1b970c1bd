# sadvise's configuration; see sadvise.yaml(5). Every key is optional, and the values shown are the defaults
# unless a comment says otherwise. The daemon, the plugin and the command must all read the same settings.

# Where sadvised listens. Give the name of its host, so that login and compute nodes can reach it. The selector
# needs that to be slurmctld's host.
server: localhost:6830

# The daemon's account. Replies that anyone else has signed are ignored.
user: sadvise

# On a local disk of the daemon's host. The journals of changed weights are kept beside it.
database: /var/lib/sadvise/sadvise.db

# For the preload and its tables, Open MPI's rules files and the nodes' verdicts. It must be the same folder on
# EVERY node. Without it, jobs get no faster collectives at the default level.
#hints_directory: /shared/sadvise

# off, shadow (decide and record, change nothing) or apply.
mode: shadow

# What apply may do.
placement: true       # choose a job's nodes: by the selector, or else by lowering their weights
suspect_tier: false   # without the selector, keep suspect nodes one weight heavier, which every job feels
rank_order: true
hints: true           # choose MPI's collective algorithms; false also keeps the preload out of every job

# Who gets the preload, which picks an algorithm for each collective call and profiles the run: linked, every step
# whose program links one of the MPI libraries below; or asked, only steps with the word mpi.
preload: linked

# The words that a job has unless its user gives others.
advise: exact

# A partition can override mode, those four switches, preload and advise.
#partitions:
#  debug: {mode: apply}

# The share of jobs that apply leaves alone, so that the benefit can be measured.
control_percent: 10

# The most that one srun, sbatch or salloc waits for advice, in all.
deadline_ms: 250

# The most that slurmctld waits for the daemon's choice of one job's nodes.
select_deadline_ms: 20

# Their jobs are never changed.
exclude_users: []
exclude_accounts: []

# One or a list of openmpi-4.1, openmpi-5.0, mpich-4.0 to mpich-4.3, mpich-5.0, mvapich-4 and intelmpi-2021. Only
# those listed get faster collectives. List any other library that the site has too: a step that may be using it gets
# no rules file and no variables.
mpi: openmpi-4.1

# Which library an environment module loads, for programs behind a wrapper.
#mpi_modules:
#  openmpi/4.1.6: openmpi-4.1

# Stands in for the network until it is measured. MB = 10^6 bytes.
network: {latency_us: 2, node_mb_s: 12500, uplink_mb_s: 50000}

# How the fabric routes, if not as its topology suggests: tree, adaptive, imported, updown, in-transit,
# in-transit-rotation or dimension-order. The root is that of updown and in-transit.
#routing: updown
#routing_root: leaf1

# How transfers share a link: fair or wormhole.
congestion: fair

# Probe the stalest idle nodes in small jobs of the lowest priority. A budget of 0 turns it off.
routine_probing: {node_minutes_per_day: 0, nodes_per_job: 4, fresh_days: 7}

# Groups that see all jobs, and that may change things. Root and `user` always may.
#reader_group: support
#admin_group: wheel

# Serve /metrics to Prometheus. It needs no signature, and names no job or user.
metrics: true
