sadvise.yaml(5)

# NAME

sadvise.yaml - the configuration of sadvise

# DESCRIPTION

One YAML file serves the daemon, the plugin and the command. Every key is
optional, and its default is in parentheses. An unknown key or a bad value is an
error that names its line; the daemon then does not start or reload, and the
plugin gives no advice. _PREFIX_/share/sadvise/sadvise.yaml is a sample.

# WHERE THINGS ARE

After changing one of these four keys, restart the daemon. For any other key,
*sadvise reload* is enough.

*server*: _HOST_:_PORT_ (localhost:6830)
	The daemon listens on all its host's addresses, or only on loopback if _HOST_
	is localhost. Write an IPv6 address in brackets. For the selector, the daemon
	must run on slurmctld's host.

*user*: _NAME_ (sadvise)
	The daemon's account; root is allowed. It must have one uid on all nodes.
	Replies that anyone else has signed are ignored.

*database*: _FILE_ (/var/lib/sadvise/sadvise.db)
	On a local disk, in a folder that _user_ can write to.

*hints_directory*: _FOLDER_ (none)
	A shared folder in which the daemon puts files for the compute nodes: the
	preload and its tables, Open MPI's rules files, and the verdicts for *sadvise
	node check*. Without it, no step gets the preload.

	It must be the same folder on every node, and not mounted noexec. At *fast*
	without the preload, an *mpirun* hangs if only some of its ranks can read it.
	Only the daemon should be able to write there.

# WHAT IT MAY DO

*mode*: off|shadow|apply (shadow)
	In _shadow_, sadvise decides and records what it would do, and changes
	nothing. In _apply_ it acts, as far as the next four keys allow. In _off_,
	jobs get no advice.

*placement*: true|false (true)
	Choose better nodes for jobs. The selector does that as each job starts.
	Without it, a job that can start at once is steered by node weights.

*suspect_tier*: true|false (false)
	Keep suspect nodes, those clearly slower than their peers, one weight heavier.
	Queued jobs then get them last. Every job feels this; see *sadvised*(8). It
	has no effect while the selector is connected.

*rank_order*: true|false (true)
	Arrange a step's MPI ranks on its nodes to suit the switches, if the step has
	the word *pattern*, *mpi* or *fast*.

*hints*: true|false (true)
	Choose the algorithms of MPI's collectives. False also keeps the preload out
	of every job.

*preload*: linked|asked (linked)
	Who gets the preload, the library that picks an algorithm for each collective
	call and profiles the run. With *linked*, every step on several nodes whose
	program directly links an MPI library that sadvise serves, under *srun* or
	under a batch script's *mpirun*. With *asked*, only steps with the word *mpi*.

*advise*: _WORDS_ (exact)
	The words of *--advise* that a job has by default; see *sadvise*(7). The
	site's *pattern* and *mpi* allow a new rank order only together with *fast*.

*partitions*: {_NAME_: {...}}
	Override the seven keys above for single partitions. The selector follows the
	partition in which a job starts. A node's weight is changed only if all its
	partitions allow that.

*control_percent*: 0 to 100 (10)
	In _apply_, this share of jobs is drawn at random and left alone. They are the
	control group, with which *sadvise report benefit* compares the other jobs.

*deadline_ms*: 10 to 5000 (250)
	The most that one *srun*, *sbatch* or *salloc* waits for advice, in all.

*select_deadline_ms*: 1 to 100 (20)
	The most that slurmctld waits for the choice of one job's nodes. Whatever the
	value, the selector's questions get 2% of any ten seconds.

*exclude_users*, *exclude_accounts*: [_NAME_, ...] (none)
	Their jobs are never changed. The selector knows each job's account. Without
	it, and with slurmdbd, the daemon must first learn a user's default account.
	So if you exclude accounts, each user's first job after the daemon's start is
	not steered, unless it names its account.

*routine_probing*: {node_minutes_per_day: 0, nodes_per_job: 4, fresh_days: 7}
	With a budget above 0, the daemon measures idle nodes in small jobs of the
	lowest priority, in any mode. It starts with those measured longest ago, and
	skips those measured within *fresh_days*. You can add a *partition*, an
	*account* and a *qos* for these jobs.

# ACCESS

*reader_group*: _NAME_ (none)
	Its members see all jobs and the audit, and change nothing.

*admin_group*: _NAME_ (none)
	Its members are admins, beside root and _user_.

*metrics*: true|false (true)
	Serve /metrics to Prometheus, without a signature. It names no job or user.

# MPI AND THE NETWORK

*mpi*: _LIBRARY_ or [_LIBRARY_, ...] (openmpi-4.1)
	The site's libraries. openmpi-4.1, openmpi-5.0, mpich-4.0, mpich-4.1,
	mpich-4.2, mpich-4.3, mpich-5.0, mvapich-4 and intelmpi-2021 get hints, if they
	are listed. List any others too, under any name. A step behind a wrapper may
	be using any of them. Without the preload, it gets only hints that are safe
	under all, and under their older releases.

*mpi_modules*: {_MODULE_: _LIBRARY_, ...} (none)
	Which library each environment module loads. This identifies the library of a
	step behind a wrapper. _MODULE_ is a full name, or the part before the slash.

*network*: {latency_us: 2, node_mb_s: 12500, uplink_mb_s: 50000}
	Stands in for what is not measured: the latency between two nodes of one
	switch, a node's rate, and the rate between switches. MB is 10^6 bytes.

*routing*: _ROUTING_ (by the topology)
	How the fabric routes: tree, adaptive, imported, updown, in-transit,
	in-transit-rotation or dimension-order. The default is _tree_ for Slurm's
	topology files, and _adaptive_ for the output of *ibnetdiscover*. It is
	_imported_ once you have imported forwarding tables. If your choice does not
	fit the topology, a default is used, and *sadvise doctor* says so.

*routing_root*: _SWITCH_ (a well-placed one)
	The switch that is the root of _updown_ and _in-transit_, by name or GUID.

*congestion*: fair|wormhole (fair)
	How sadvise models transfers that meet. With _fair_ they share their busiest
	link equally. With _wormhole_ they queue at every link.

# SEE ALSO

*sadvise*(1), *sadvise*(7), *sadvised*(8)
