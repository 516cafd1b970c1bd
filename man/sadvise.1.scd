sadvise(1)

# NAME

sadvise - measure a Slurm cluster, ask for advice, and see what came of it

# SYNOPSIS

*sadvise* [_OPTIONS_] _COMMAND_ [_ARGUMENTS_]

# DESCRIPTION

*sadvise* asks the daemon, *sadvised*(8). With *--db* it works on a database file
of its own instead. *sadvise* _COMMAND_ *--help* lists all of a command's options.

Through the daemon, only admins can change anything. Admins and members of
_reader_group_ see all jobs, and other users see their own.

A *fault* is a node, cable or switch that makes jobs slow or fail, and a node with
one is *suspect*. *Best fit* is the choice of nodes that Slurm makes unaided. A
*workload* is a set of one user's runs that do the same work, also called *like
runs*. *sadvise*(7) explains rank order, hints and the preload, and *sadvised*(8)
explains the selector, leases and the suspect tier.

A _LIST_ is a Slurm hostlist. A node's name may have its domain or not. A size
takes K, M or G, for powers of 1024; for a collective it is the largest buffer
that a rank holds.

A _TIME_ is local, and has one of these forms of *sacct*(1):

- YYYY-MM-DD[THH:MM[:SS]]. A blank may stand for the T, and a zone such as Z or
  +01:00 may follow the time.
- MM/DD[/YY]. With no year, a month after the present one is last year's.
- HH:MM[:SS], which is today's.
- *today* or *midnight*, for the start of today.
- *now*, or *now* with - or +, a count and a unit, as in now-7days. The units are
  *seconds*, which is the default, *minutes*, *hours*, *days* and *weeks*. They may
  be shortened.

# OPTIONS

*--db* _FILE_
	Work on this database, with no daemon and no Slurm. *import* creates it.
	A file of an older format is upgraded, after a backup to _FILE_.schema-_N_, and
	standard error says so. Such a backup is only read.

*--config* _FILE_
	Read this configuration. Without the option, the file is *$SADVISE_CONF*, or
	else _PREFIX_/etc/sadvise.yaml. With no file, the defaults hold.

*--json*
	Print one object, with a *schema* number, units in its keys, and null for
	what is not known. Control and direction characters are escaped.

*-n*, *--noheader*; *-P*, *--parsable2*; *-p*, *--parsable*
	As for *sacct*(1). A | in a name becomes a ?. A labelled line becomes
	Label|text.

*--csv*
	Print one table of CSV. Labelled lines, as of *status* and *job*, become the
	rows of Field,Value. Several tables are joined by their columns' names, and
	remarks beside a table go to standard error. Text that a spreadsheet would
	take for a formula gets an apostrophe in front.

*--raw*, *--no-units*, *--noconvert*
	Print plain numbers in tables, with the unit in the heading, as in Elapsed/s.
	An error or an interval gets columns of its own. Phrases keep their units.

# MEASURING

*status*
	Show the mode, the worst faults, and how many nodes and jobs are known. It also
	shows a pause, a failing database or hints directory, and lost records. It
	fails if the daemon does not answer. Keys: *mode*, *nodes*, *jobs*, *faults*,
	*paused*, *database_problem*, *hints_problem*, *lost*.

	It says whether the selector is connected, and how many job starts it has seen
	since slurmctld started. Keys of *selector*: *connected*, *starts*, *decided*
	(the daemon answered in time), *moved*, *missed* (an answer was needed, and
	none came).

*probe* [*--nodelist* _LIST_] [*--partition* _NAME_] [*--once*] [*--* _SRUN_OPTION_...]
	Measure the links of the idle nodes, or of _LIST_, in one exclusive job. What
	reads slow becomes a fault only if a further job agrees. *--once* leaves that
	to a later probe.

*probe --collectives* [*--budget* _SECONDS_] [*--tasks-per-node* _T_] [*--mpi* _LIBRARY_]
	Time the MPI library's default beside the preload's algorithms, first where
	the choice is least certain, on _LIST_ or on up to 32 idle nodes. To time another
	MPI library, build sadvise-probe with it and name the result with *--program*.

*import topology* _FILE_
	topology.conf, topology.yaml, or the output of *scontrol show topology* or of
	*ibnetdiscover*, with or without *-p*.

*import routes* _FILE_
	Forwarding tables, as *ibroute* or *dump_fts* print them, for a fabric that was
	imported from *ibnetdiscover*. A table replaces its switch's earlier one and
	leaves the others, so after a rerouting import them all at once.

*import links* _FILE_ [*--nodelist* _LIST_]
	CSV: source, destination, latency_us, bandwidth_mb_s. A bandwidth of 0, NaN or
	nothing is a dead pair. Either column may be left empty throughout.

	Or the output of mpiGraph, of OSU's point-to-point tests, or of nccl-tests.
	_LIST_ says where those ran, in rank order, if the file does not: for OSU's
	tests one pair, or the pairs one after another. nccl-tests show slow groups,
	and make a node suspect only if several groups single it out.

*import timings* _FILE_ [*--mpi* _LIBRARY_]
	CSV: collective, algorithm, nodes, tasks_per_node, bytes, seconds, and
	optionally segment_bytes. An algorithm is *default*, one of the library's, or
	one that *collectives* shows.

*import jobs* _FILE_
	The output of *sacct -P*, with its header and any *--delimiter*. Jobs that are
	known already are not added again, and rows that are skipped are counted. A
	dump that has been through a spreadsheet is read too, if its dates have the
	year first. Times with no zone are read in that of *$TZ*. A warning counts the
	runs that end in the future, or are stored already under another zone.

	The latest 200,000 runs are fitted at once. Older ones are judged by the first
	*faults*, and predicted by the first *jobs*, which then take longer.

# THE CLUSTER

*faults* [*--all*] [*-S* _TIME_] [*-E* _TIME_]
	The nodes, links and switches that are at fault, the worst first, with the
	evidence and what to do next. *--all* adds those that were cleared, and *-S*
	those cleared since then. Keys of *faults*[]: *kind* (node, link or switch),
	*name*, *symptom* (bandwidth, latency, slow_runs, timeouts or failures),
	*slowdown*, *since*, *cleared_at*, *probability*, *jobs*, *node_hours_lost*,
	*evidence*[], *action*.

*verify* _NAME_... [*--partners* _LIST_] [*--partition* _NAME_] [*--program* _FILE_] [*--* _SRUN_OPTION_...]
	Test repaired nodes, links or switches against sound partners, and clear the
	faults of those that pass. The exit status is 1 unless all pass. A drained node
	is tested as it is, which only root and SlurmUser may do, and the command that
	resumes it is printed. Keys: *passed*, *partners*; of *parts*[]: *kind*,
	*name*, *passed*, *cleared*, *resume_command*, *tests*.

*nodes* [*--nodelist* _LIST_] [*--verdict* _VERDICTS_] [*--switch* _LIST_] [*--sort* _KEY_] [*--reverse*]
	A row for each node. It has the node's rate with a typical peer, the standard
	error of that rate, the host's delay for each message, and the source and age
	of those figures. Then come its slowdown against its peers and its verdict:
	healthy, suspect or unknown. Keys of *nodes*[]: *name*, *switch*,
	*bandwidth_mb_s*, *slowdown*, *verdict*.

	The table shows a rate only if it was measured. _KEY_ is node, switch,
	bandwidth, age, runs, slowdown or verdict, and the worst comes first.
	*--switch* refuses a name that no node is attached to.

*node* _NAME_
	The evidence on one node, from probes and from jobs.

*node reset* _LIST_
	After a repair: earlier jobs, probes and timings no longer count against these
	nodes, links and switches. Nothing is tested.

*links* [*--all* | *--slow*]
	List the links between switches. *--all* adds the nodes' own links, and
	*--slow* lists only links that run below their peers. If the topology is from
	*ibnetdiscover*, the last columns give the ports and the nominal rate. A rate
	that is only configured is shown as -.

*routes* [*--routing* _ROUTING_] [*--root* _SWITCH_] [*--paths*]
	Path lengths, the busiest links, the throughput bound and a deadlock check,
	beside what another routing or root would gain. _ROUTING_ is as in
	*sadvise.yaml*(5). Keys: *mean_hops*, *throughput_bound*, *deadlock_free*; with
	*--paths*, *paths*[] with *switches* and *in_transit*. *covered_share* is the
	share of the traffic that has a route.

# ADVICE

*place --nodes* _K_ [*--tasks-per-node* _T_] [*--among* _LIST_] [*--pattern* _P_ | *--traffic* _CSV_] [*--bytes* _B_] [*--level* exact|fast]
	The best nodes and their order, beside Slurm's best fit among the same
	candidates, busy or not. _P_ is as in *sadvise*(7). Keys: *nodes* (one for
	each rank), *predicted_seconds*, and both again under *baseline*.

*collectives --nodelist* _LIST_ [*--tasks-per-node* _T_] [*--collective* _C_] [*--bytes* _B_] [*--only* _A_,_B_] [*--level* exact|fast] [*--mpi* _LIBRARY_] [*--preload*]
	The algorithms that a program which links the MPI library gets at that level,
	with the evidence. Reductions are taken to be sums of doubles. With _C_ and
	_B_, the runners-up are shown too. Where *exact* permits none, they are those
	that *fast* permits. *--only* lets only the named algorithms compete. Keys of
	*choices*[]: *collective*, *min_bytes*, *algorithm*, *segment_bytes*,
	*predicted_seconds*, *default_seconds*, and *on_trial*, the algorithms that a
	job times beside it. With *--preload*, also the broadcast at every size, under
	*preload*[].

*env* [*--nodelist* _LIST_ | *--job* _ID_[._STEP_]] [*--level* exact|fast]
	Print hints as the MPI library's own variables, for a shell to eval. They are
	those that a past job got at *fast* without the preload, or else those for
	_LIST_ or the present allocation, which need the level *fast*. The preload's
	choices have no such form. Use the variables only with their own library.

# MODELS

These need neither a daemon nor a database.

*model broadcast --ranks* _N_ *--segments* _M_
	The rounds of Jia's round-optimal broadcast from rank 0; _N_ times _M_ may be
	2,000,000 at most. Each of *rounds*[] is a list of [_from_, _to_, _segment_].

*model hypercube --dimensions* _N_ *--flits* _M_ *--channels* _V_ *--rate* _L_ [*--broadcast-share* _B_]
	Latency under wormhole routing, when each node creates _L_ messages a cycle.
	Keys: *unicast_cycles* and *broadcast_cycles*, which are null if *saturated*;
	*saturation_rate*.

*generate* _SHAPE_ _SIZE_ [_KEY_=_VALUE_...]
	Print a fabric as *ibnetdiscover* would. The same words give the same fabric.

	- *fat-tree* 16x4: leaves and spines. 4x8x4x2 has three levels: pods, leaves a
	  pod, spines a pod and cores a spine.
	- *torus* 8x8, *mesh* 4x4x2: the sides.
	- *hypercube* 6: the dimensions.
	- *irregular* 64: the switches, each with *links*=4 cables at random.

	The other keys are *nodes*=1 on each leaf, *speed*=4xEDR, *failed*=0 cables
	between switches, and *seed*=1.

# JOBS

*jobs* [*-j* _IDS_] [*-u* _USERS_] [*-r* _PARTITIONS_] [*-s* _STATES_] [*-N* _LIST_] [*-S* _TIME_] [*-E* _TIME_]
	A row for each job, of all times unless a window is given. Keys of *jobs*[]:
	*id*, *state*, *nodes*, *elapsed_seconds*, *predicted_seconds* (from earlier
	runs of its workload), *steered* (it really got the advised nodes), *hints*,
	*reason*.

	Imported jobs are predicted too, from the runs that had ended before each one
	started.

	The column Steered reads "no (shadow)" or "no (control)" for a job that would
	have been steered, but ran in shadow mode or was in the control group.

*job* _ID_ [*--compare* _ID_]
	How much longer it took than usual, which faults it met, and how sure it is
	that they are the cause. Keys of *cause*: *usual_seconds*, *slowdown*,
	*is_unusual*, *faults*[], *certainty* (none, unlikely, possible or likely),
	*waited_for*.

	Then what was decided and why, with predicted beside measured times. A step
	that ran with the preload shows its profile, under *steps*[].*profile*. Its
	hints are shown only once the profile says that they were used; see
	*own_schedules*[] there.

	With *--compare*: whether the hardware, the network or the job itself made the
	difference.

*report summary* [*-S* _TIME_] [*-E* _TIME_] [*-u* _USER_]
	A period on one screen. Keys: *jobs*, *multi_node_jobs*, *changed_jobs*,
	*finding*, *run_time_ratio*, *jobs_needed* (until a gain of 5% would show),
	*faults_found*[], *faults_cleared*[], *open_faults*.

*report coverage*
	How many jobs each kind of advice reached or would reach, and why not the rest.
	The kinds are selector, lease, suspect_tier, rank_order and hints.

*report benefit*
	The measured gain over the control group, the jobs left alone at random.

*report variability* [*-S* _TIME_] [*-E* _TIME_] [*-u* _USER_]
	The workloads whose run times vary most, and what explains that.
	*experiments*[] has the stored results of *sensitivity*.

*report accuracy*
	Predicted run times against measured ones, beside the median of the last five
	like runs. Keys of *baseline*: *runs*, *error*, *baseline_error*.

*report regressions*
	Advice that was withdrawn because it made a workload slower.

*report html* [_FILE_] [*-S* _TIME_] [*-E* _TIME_] [*-u* _USER_] [*--title* _TEXT_]
	Write one self-contained page, to _FILE_ or standard output: the faults, a heat
	map of the links, suspect nodes with their evidence, variability by workload,
	predictions against outcomes, and the measured benefit.

*replay* [*--selector* | *--suspect-tier*] [*--load* _PERCENT_]
	Simulate the latest 200,000 jobs under best fit and under advice. The advice is
	leases, which steer only a job that starts as it is submitted. *--suspect-tier*
	adds the tier. *--selector* takes the place of both, and chooses nodes at every
	start, for queued and backfilled jobs too.

	After two seconds it shows its progress on standard error. Ctrl-C ends it, in
	the daemon too.

*sensitivity* [*--nodes* _K_] [*--nodelist* _LIST_] [*--tag* _NAME_] *--* _COMMAND_...
	Measure how much a program slows down while an emulated job loads its uplinks.
	That slows other jobs on those uplinks too. The result is stored. It counts for
	your later jobs of that program, or with that tag, on as many nodes.

# RUNNING IT

*doctor* [*--nodelist* _LIST_ | *--no-job*] [*--partition* _NAME_] [*--* _SRUN_OPTION_...]
	Check the installation, and fail if a check does. To see whether nodes can read
	the hints directory, it runs a short job on _LIST_. Without _LIST_, the job runs
	on the idle nodes of each partition in mode apply, or else of the default
	partition. *--no-job* skips it. Keys of *checks*[]: *subject*,
	*result* (ok, skipped, warning or failed), *text*.

*config check* [_FILE_]
	Fail, with the file and line, if the configuration is wrong.

*config show* [*-r* _PARTITIONS_] [*-u* _USER_] [*-A* _ACCOUNT_]
	The settings in this host's file that apply to such a job.

*reload* [*--reason* _TEXT_]
	Have the daemon read its configuration again. On any error it keeps the old.
	A reload also gives the preload back to nodes from which it was withheld because
	a job lacked it there.

*pause --reason* _TEXT_
	Stop changing jobs, and put back every node weight. The pause outlasts a
	restart of the daemon.

*resume* [*--reason* _TEXT_]
	End the pause.

*audit* [*-S* _TIME_]
	Who changed what. Keys of *entries*[]: *made_at*, *user*, *action*, *detail*.

*node check* [_NAME_] [*--strict*] [*--cache* _FILE_] [*--ports* _NAMES_|none] [*--reset-ports*] [*--sysfs* _FOLDER_]
	This node's verdict in one line, for a health checker, with no network call.
	With *--strict*, a suspect fails. The node is also suspect if an InfiniBand or
	Ethernet port that it uses stays down, stays slower than it was, or keeps
	adding errors. What it has seen of them is kept in _FILE_.ports until the next
	boot, or *--reset-ports*. *--ports* judges only the named ones. Keys: *node*,
	*verdict*, *reason*; of *ports*[]: *name*, *state*, *mb_s*, *is_in_use*,
	*is_faulty*, *finding*.

*db backup* _FILE_
	Write a checked copy. Run it on the daemon's host; it needs no daemon.

*db restore* _FILE_
	Put a backup in the database's place, while the daemon is stopped. The old file
	is kept under another name.

*db prune --before* _TIME_
	Delete the jobs that were over by then, and print that time. Give a unit, as
	in now-365days: a count with none is seconds. The unit m is refused here, since
	it could be meant as months.

*db forget* _USER_
	Delete all that is kept of a user's jobs. _USER_ is a name or a number.

*release*
	Put back every node weight that sadvise has changed. Run it as root on the
	daemon's host; it needs no daemon. If the daemon is running, it will set its
	suspect tier again.

# EXIT STATUS

0 for success, 1 for a failure, 2 for a wrong call.

# SEE ALSO

*sadvise*(7), *sadvise.yaml*(5), *sadvised*(8), *sacct*(1)
