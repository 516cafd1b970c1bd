sadvise.yaml(5)

# NAME

sadvise.yaml - the configuration of sadvise

# DESCRIPTION

One YAML file serves the daemon, the plugin and the command. Every key is
optional, and its default is in parentheses. An unknown key or a bad value is an
error that names its line; the daemon then does not start or reload, and jobs run
without advice. _PREFIX_/share/sadvise/sadvise.yaml is a sample.

# WHERE THINGS ARE

A change of these takes a restart of the daemon, and of the others a reload.

*server*: _HOST_:_PORT_ (localhost:6830)
	The daemon listens on all its host's addresses, or only on loopback if _HOST_
	is localhost. Write an IPv6 address in brackets.

*user*: _NAME_ (sadvise)
	The daemon's account; root is allowed. It must have one uid on all nodes.
	Replies that anyone else has signed are ignored.

*database*: _FILE_ (/var/lib/sadvise/sadvise.db)
	On a local disk, in a folder that _user_ can write to.

*hints_directory*: _FOLDER_ (none)
	For Open MPI's rules files, the library of *--advise=mpi*, and the nodes'
	verdicts; without it, only MPICH gets hints. It must be the same folder on
	every node, and not noexec. At *fast*, an *mpirun* hangs if only some of its
	ranks see a rules file. Only the daemon should be able to write there.

# WHAT IT MAY DO

*mode*: off|shadow|apply (shadow)
	_shadow_ decides and records, and changes nothing.

*placement*: true|false (true)
	Steer a job that can start now, by lowering the weights of better nodes.

*suspect_tier*: true|false (false)
	Keep suspect nodes one weight heavier, so that queued jobs get them last.
	Every job feels this; see *sadvised*(8).

*rank_order*: true|false (true)

*hints*: true|false (true)
	Off also means no preload.

*advise*: _WORDS_ (exact)
	The site's default words; see *sadvise*(7).

*partitions*: {_NAME_: {...}}
	Overrides the six keys above. A node's weight is changed only if all its
	partitions allow that. A job that names several gets only what all of them
	allow.

*control_percent*: 0 to 100 (10)
	In _apply_, this share of jobs is left alone, drawn at random, so that
	*sadvise report benefit* can compare.

*deadline_ms*: 10 to 5000 (250)
	The most that one *srun*, *sbatch* or *salloc* waits for advice, in all.

*exclude_users*, *exclude_accounts*: [_NAME_, ...] (none)
	Their jobs are never changed. With excluded accounts and slurmdbd, a user's
	first job after the daemon's start is not steered unless it names its account.

*routine_probing*: {node_minutes_per_day: 0, nodes_per_job: 4, fresh_days: 7}
	With a budget above 0, the daemon probes the stalest idle nodes in small jobs
	of the lowest priority, in any mode. It also takes a *partition*, an
	*account* and a *qos* for them.

# ACCESS

*reader_group*: _NAME_ (none)
	Its members see all jobs and the audit, and change nothing.

*admin_group*: _NAME_ (none)
	Its members are admins, beside root and _user_.

*metrics*: true|false (true)
	Serve /metrics to Prometheus, without a signature. It names no job or user.

# MPI AND THE NETWORK

*mpi*: _LIBRARY_ or [_LIBRARY_, ...] (openmpi-4.1)
	The site's libraries. openmpi-4.1, openmpi-5.0, mpich-4.0 and mpich-5.0 get
	hints. List others too, under any name: behind a wrapper, a step gets only
	hints that are safe under each one listed, and under older releases.

*mpi_modules*: {_MODULE_: _LIBRARY_, ...} (none)
	Tells the library of a step behind a wrapper from its loaded modules.
	_MODULE_ is a full name, or the part before the slash.

*network*: {latency_us: 2, node_mb_s: 12500, uplink_mb_s: 50000}
	Stands in for what is not measured: the latency between two nodes of one
	switch, a node's rate, and the rate between switches. MB is 10^6 bytes.

*routing*: _ROUTING_ (by the topology)
	How the fabric routes: tree, adaptive, imported, updown, in-transit,
	in-transit-rotation or dimension-order. The default is _tree_ for Slurm's
	files, _adaptive_ for a dump, and _imported_ once there are tables. If it does
	not fit the topology, a default stands in, and *sadvise doctor* says so.

*routing_root*: _SWITCH_ (a well-placed one)
	The root of _updown_ and _in-transit_, by name or GUID.

*congestion*: fair|wormhole (fair)
	Whether transfers share their busiest link equally, or queue at every link.

# SEE ALSO

*sadvise*(1), *sadvise*(7), *sadvised*(8)
