sadvised(8)

# NAME

sadvised - the daemon that advises Slurm jobs and records their outcomes

# SYNOPSIS

*sadvised* [*--config* _FILE_]

# DESCRIPTION

*sadvised* answers the SPANK plugin and *sadvise*(1), reads slurmctld about once
a second, and is the one owner of the database. It stays in the foreground, logs
to standard output, tells systemd when it is ready, and stops on SIGTERM or
SIGINT. It reads its configuration from _FILE_, else as *sadvise*(1) does, and
again on SIGHUP. If slurmctld or a disk does not answer, it gives up waiting five
seconds after it has begun to stop.

It needs munged and slurm.conf on its host. Requests and replies are HTTP,
signed with MUNGE but not encrypted. Root, the daemon's account and
_admin_group_ are admins. Other users can change nothing, and see only their own
jobs unless they are in _reader_group_.

# PRIVILEGES

Started as root, it creates the folders of _database_ and _hints_directory_ if
they are missing, starts *sadvise-weights*, and becomes _user_ for good. It
runs on without a usable _hints_directory_, and *sadvise doctor* then says why.

*sadvise-weights* keeps root, and does nothing but change node weights by one.
It writes each change to a journal first. It undoes a lease after five seconds,
and everything when the daemon ends, however that ends. If both were killed, the
next start or *sadvise release* undoes what is left. That includes nodes that
Slurm hides: those in state FUTURE, and cloud nodes that are powered down.

While slurmctld does not answer, *sadvise-weights* tries for about a minute after
the daemon's end, or for five seconds after a SIGTERM of its own. The daemon
waits three seconds for it to carry out an order, and steers no job until it has.

Started as _user_, the daemon has no such child. All but the choice of nodes
then works.

With PrivateData=jobs, make _user_ a Slurm operator. Until the daemon has seen
another user's job, it changes no weight.

# THE PLUGIN

Add this to plugstack.conf, on login and compute nodes:

	optional _PREFIX_/lib/slurm/sadvise.so config=_FILE_

_FILE_ must be readable by all users. The plugin only loads into the Slurm
release that it was built for.

# SIDE EFFECTS

- A job on several nodes waits for advice, at most _deadline_ms_ for each
  *srun*, *sbatch* or *salloc*, and once more before a batch script starts.
- In _apply_, the weights of a starting job's nodes are one lower for up to five
  seconds. Any other submission ends that before it is answered. One-node jobs,
  jobs that do not ask, and jobs that leave the queue just then can still meet
  it, and may get those nodes.
- A lease would change the size, layout or wait of a job with a node range,
  *--switches*, or several tasks and no count for each node. So none opens in a
  partition where such a job is held, dependent or near its begin time, and none
  opens anywhere for a minute after such a job came without asking. The first job
  that does not ask can still meet one.
- With _suspect_tier_, suspect nodes are one heavier for all jobs. A queued node
  range can get fewer nodes, and a job with *-n* alone can be spread wider.
- An admin's own change of a weight is kept, unless it moves a node alone to the
  very value that sadvise has given it.
- With _hints_, a node that has lost its mount of _hints_directory_ can hang an
  Open MPI job, and makes a step with *--advise=mpi* start five seconds late.
  *sadvise doctor* finds such nodes; have the site's node check watch that mount.
- With _routine_probing_, a job can wait for a probe, for two minutes at most.
- With _rank_order_, a rank of an MPI step can be on another node than the same
  rank of the job's other steps.

# FILES

_database_.lease, _database_.tier
	The journals of changed weights. Only root may write them.

_database_.spool, _database_.spool.old
	What has happened to jobs lately. A restored backup catches up from these.

_database_.schema-_N_
	The backup from before a change of the database's format.

_database_.paused
	Exists during a pause.

_database_.lock
	Locked while the daemon runs.

_database_-journal
	SQLite's own, during a change or after a crash. It belongs to that very file,
	and damages a backup that is copied over it; use *sadvise db restore*.

_hints_directory_/\*.rules, \*.bcast, libsadvise-mpi-\*.so
	Hints and the preload, named by their content. Remove one only when no
	running job can use it.

_hints_directory_/verdicts
	For *sadvise node check*.

/dev/shm/sadvise-_UID_
	On a host where the daemon did not answer a user's steps: the count of those.

# EXIT STATUS

0 after a signal to stop, 1 if it cannot start, 2 for a wrong call.

# SEE ALSO

*sadvise*(1), *sadvise.yaml*(5), *sadvise*(7), *spank*(8)
