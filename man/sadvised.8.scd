sadvised(8)

# NAME

sadvised - the daemon that advises Slurm jobs and records their outcomes

# SYNOPSIS

*sadvised* [*--config* _FILE_]

# DESCRIPTION

*sadvised* answers the selector, the SPANK plugin and *sadvise*(1), reads
slurmctld about once a second, and is the one owner of the database. It stays in
the foreground, logs to standard output, and tells systemd when it is ready.

It reads its configuration from _FILE_, or else finds it as *sadvise*(1) does.
It reads the file again on SIGHUP, and stops on SIGTERM or SIGINT. While it
stops, it waits at most five seconds for slurmctld or a disk, and one second
for a long request.

The first start after an upgrade can take minutes, to convert the database and
fit the network again. Its port and socket refuse connections until it is ready,
so jobs run without advice and do not wait. A signal stops it at once, and the
next start repeats the step that was cut short.

It needs munged and slurm.conf on its host. Requests and replies are HTTP,
signed with MUNGE but not encrypted. Root, the daemon's account and
_admin_group_ are admins. Other users can change nothing, and see only their own
jobs unless they are in _reader_group_.

# THE SELECTOR

The selector is a plugin in slurmctld that stands in front of select/cons_tres.
When Slurm has chosen nodes for a job that is about to start, the daemon may
name better ones, and Slurm selects again among those. The job keeps the first
choice unless the second has as many nodes of each kind, as many CPUs and no
more sharing. A job that preempts another is never moved.

Run the daemon on slurmctld's host. On that host alone, link
_PREFIX_/lib/sadvise/select/select_cons_tres.so into a folder that every host
has. Name that folder before Slurm's own in slurm.conf, and restart slurmctld:

	PluginDir=/usr/local/lib:_SLURM_PLUGINS_

Slurm fails on any host that lacks a folder of PluginDir, but skips a link whose
file is gone.

If the daemon is absent or late, or the selector was built for another release
of Slurm, Slurm chooses alone. slurmctld logs each change of the selector's
state, and *sadvise status* shows whether it is connected.

# NODE WEIGHTS

No weight is changed while the selector is connected. It counts as connected
until it has been silent for ten seconds.

Slurm prefers nodes with a lower Weight. Without the selector, the daemon uses
that in two ways in mode _apply_:

*A lease*
	While a job starts, the weights of the nodes that were chosen for it are one
	lower, for five seconds at most.

*The suspect tier*
	With _suspect_tier_, the weights of suspect nodes stay one higher. A node is
	suspect if it is clearly slower than its peers.

You may change weights yourself while the daemon runs. Before it puts a weight
back, it checks that the node still has the value that it set. If not, it takes
the new value for yours, and keeps it.

It cannot notice a change to the very value that it set. Say that n02 has weight
10, and the tier has raised it to 11. If you now set n02 to 11, it goes back to
10 when it leaves the tier. If you move all nodes of weight 10 to 11, that is
noticed and kept.

# PRIVILEGES

Started as root, the daemon creates /run/sadvise and the folders of _database_
and _hints_directory_ if they are missing, starts the helper *sadvise-weights*,
and then becomes _user_ for good. If _hints_directory_ is unusable it keeps
running, and *sadvise doctor* says why.

*sadvise-weights* keeps root, and does nothing but change node weights by one.
It writes each change to a journal first. It undoes a lease after five seconds,
and everything when the daemon ends, however that ends. If both were killed, the
next start or *sadvise release* undoes what is left. That includes nodes that
Slurm hides: those in state FUTURE, and cloud nodes that are powered down.

If slurmctld does not answer when the daemon ends, *sadvise-weights* keeps trying
to put the weights back for about a minute. After a SIGTERM of its own, it tries
for five seconds.

The daemon waits three seconds for *sadvise-weights* to carry out a change. If
that takes longer, it steers no job until the change is done.

The selector needs no root. To start the daemon as _user_, first make /run/sadvise
and the folders of _database_ and _hints_directory_ for that account. It then
cannot change weights, and everything else works.

With PrivateData=jobs, make _user_ a Slurm operator, so that the daemon can see
the waiting jobs. It changes no weight while that account is not one.
The selector still moves jobs, but the outcomes of hidden ones are not recorded.

# THE PLUGIN

Add this to plugstack.conf, on login and compute nodes:

	optional _PREFIX_/lib/slurm/sadvise.so config=_FILE_

_FILE_ must be readable by all users. The plugin only loads into the Slurm
release that it was built for.

# SIDE EFFECTS

- A job on several nodes waits for advice, at most _deadline_ms_ for each
  *srun*, *sbatch* or *salloc*, and once more before a batch script starts.
- With the selector, slurmctld waits for the daemon when a job starts, also in
  mode _shadow_: at most _select_deadline_ms_ for one job, and 2% of any ten
  seconds. Before Slurm 23.11 it also looks up the owner's user and group names,
  which no deadline can break off.
- A moved job leaves other nodes free than it would have, so later jobs can get
  other nodes too.
- Without the selector, another job may get the nodes of a lease. Most cannot,
  since a new submission ends the lease before it is answered. The exceptions are
  one-node jobs, jobs that do not ask for advice, and jobs that leave the queue
  just then.
- A lease could change the size, layout or wait of three kinds of job: those with
  a node range, with *--switches*, or with several tasks and no count for each
  node. So no lease opens in a partition where such a job is held, dependent or
  near its begin time. After such a job has come without asking for advice, none
  opens anywhere for a minute. That first job can still meet a lease.
- With _suspect_tier_, suspect nodes are one heavier for all jobs. A queued job
  with a node range can get fewer nodes. A job that gives only *-n* can be spread
  over more nodes, and any job may span one more switch.
- One kind of change that you make to a weight is undone; see *NODE WEIGHTS*.
- With _preload: linked_, the default, a program that links MPI gets the preload
  in LD_PRELOAD. It adds milliseconds to MPI_Init, times a transfer between nodes
  in MPI_Finalize, and waits there for up to a second to send its profile. A batch
  script that names *mpirun* gets LD_PRELOAD and ASAN_OPTIONS.
- A node that loses its mount of _hints_directory_ loads the preload that is
  installed with the plugin. But an Open MPI job at *fast* without the preload
  hangs if it uses *mpirun*, or if the node lacks the plugin. *sadvise doctor*
  finds such nodes. Have your node health check watch that mount.
- A job starts five seconds late if one of its nodes cannot load the preload, as
  when it lacks the plugin's package. For a day, later jobs on that job's nodes go
  without the preload.
- With _routine_probing_, a job can wait for a probe, for two minutes at most.
- With _rank_order_, a rank of a step with *pattern*, *mpi* or *fast* can run on
  another node than Slurm would give it; see *sadvise*(7).

# FILES

_database_.lease, _database_.tier
	The journals of changed weights. Only root may write them.

_database_.spool, _database_.spool.old
	The spool: a log of what has happened to jobs lately, written before the
	database is. A restored backup catches up from these files.

_database_.spool.reserve
	Space set aside for the spool, for when the disk is full.

_database_.schema-_N_
	The backup from before a change of the database's format. *sadvise --db* reads
	it, and never changes it.

_database_.paused
	Exists during a pause.

_database_.lock
	Locked while the daemon runs.

_database_-journal
	SQLite's own journal, present during a change or after a crash. It would
	damage a backup that you copy over the database, so use *sadvise db restore*.

_hints_directory_/\*.rules, \*.calls, libsadvise-mpi-\*.so
	Hints and the preload, named by their content. Remove one only when no
	running job can use it.

_hints_directory_/verdicts
	Each node's verdict, which *sadvise node check* reads.

/run/sadvise/select.sock
	Where the selector meets the daemon. Only root and SlurmUser are answered.

/dev/shm/sadvise-_UID_
	Counts a user's steps that the daemon did not answer, on the host where they
	were launched.

# EXIT STATUS

0 after a signal to stop, 1 if it cannot start, 2 for a wrong call.

# SEE ALSO

*sadvise*(1), *sadvise.yaml*(5), *sadvise*(7), *spank*(8)
