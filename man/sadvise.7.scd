sadvise(7)

# NAME

sadvise - advice on a Slurm job's nodes, rank order and MPI algorithms

# SYNOPSIS

*srun*|*sbatch*|*salloc* [*--advise*=_WORD_[,_WORD_...]] ...

# DESCRIPTION

Where a site has enabled sadvise, jobs are submitted as always. It can do three
things for a job on several nodes:

*Nodes*
	If the job can start now, and other idle nodes clearly beat Slurm's own
	choice, Slurm is made to prefer those.

*Rank order*
	An *srun* of an MPI program that spans its allocation can have its ranks
	arranged to suit the switches. Rank 0 stays on the first node. A job's steps share
	one order, but for those with *off*, *fast*, *mpi* or *pattern*.

*Hints*
	With *fast*, the MPI library is told which algorithm to use for a collective,
	where its own choice is clearly worse. Hints reach *srun*, and *mpirun* in a
	batch script.

Your own node list, exclusions, distribution, binding and MPI tuning always
stay as you set them. If anything goes wrong, the job runs as plain Slurm would
run it. Nothing is printed unless you ask, or mistype a word.

*sadvise job* _ID_ tells what was decided for a job, and why.

# WORDS

The words come from the site, then from *SADVISE*, then from *--advise*. Those
of *sbatch* or *salloc* also hold for the job's steps, unless a step has its own.
They do not pass to a job that it submits.

*off*
	Leave the job alone. A step can turn advice on again with *exact* or *fast*.
	A word that is not known counts as *off*.

*exact*
	The default. Only changes that keep every legal MPI program right, and the
	results of its collectives the same bit for bit.

*fast*
	Also hints, and ranks that move between nodes. Sums can change in their last
	bits. Every operation must be commutative, all ranks of a call must use the
	same datatype, and a call with MPI_IN_PLACE must pass a valid send type, such
	as MPI_DATATYPE_NULL. Otherwise results can be wrong, or the job can hang or
	crash.

*verbose*
	Print one line with the advice.

*pattern*=_P_
	What the program mostly does: *allreduce* (assumed otherwise), *alltoall*,
	*bcast*, *allgather*, *ring* or *halo3d*. The last is a periodic grid from
	MPI_Dims_create, numbered by rows.

*tag*=_NAME_
	Name the workload. Runs with one tag and size are compared with each other.
	Without a tag, the program and the job's name do that.

*mpi*
	Preload libsadvise-mpi.so. Large broadcasts take a round-optimal schedule, and
	the step reports a profile: its time in MPI, its collectives and who sends to
	whom. *sadvise job* shows it, and later runs of the same program are advised
	from it, with this word or without. It also says that the program is an MPI
	program, where a wrapper hides its library.

# WHEN THERE ARE NO HINTS

All ranks get the same hints, or none does. A step gets none if:

- it sets collective algorithms itself, in a variable, on its command line, in
  its script, or in an MCA parameter file;
- its library is not one that the site lists, or hcoll or UCC is in charge;
- *--export* does not start with ALL;
- it is heterogeneous, uses *--multi-prog* or *--jobid*, or has several ranks a
  node and its own *--distribution*.

In a container that cannot see the site's hints directory, Open MPI uses its
defaults. Do not let only some ranks of a step see that directory: they would
choose different algorithms, and hang.

Open MPI 4.1 lets a rules file win over a forced algorithm. The batch script
and the files that it includes by a plain path are searched for your tuning; if
it reaches *mpirun* any other way, use *off*.

# THE PRELOAD

It serves Open MPI 4 and 5, and MPICH 4 and 5 with the device ch4. It passes
every call on under any other library. It is appended to your own LD_PRELOAD, and
your own PMPI tools keep working. If you tune collectives yourself, you get only
the profile.

A step does not get it in shadow mode, in the control group, if its ranks may get
different environments, or if *--export* sets LD_PRELOAD. Nor does a program with
AddressSanitizer, or a serial one that probes for MPI by a weak symbol. Behind a
wrapper or in a batch script those two are not seen, and may fail under *mpi*.

A batch script does not get it if it sets SADVISE to *off*, sets
SLURM_EXPORT_ENV, or gives *mpirun* hosts, another launcher than Slurm,
LD_PRELOAD or several programs. *verbose* says why.

If only some ranks load it, they wait five seconds in MPI_Init for the others.
The program then runs as without it.

Rank 0 sends the profile in MPI_Finalize, which takes at most a second.

# ENVIRONMENT

*SADVISE*
	The words. Unlike *--advise*, it does no harm where the plugin is absent.

	Set it before *sbatch*: a line in the script runs after the job's nodes were
	chosen. As an exception, a script that sets it to *off* is found at submission
	and keeps Slurm's nodes, unless *sbatch* reads it from a pipe.

A job may see further variables with SADVISE in their names. They are for
sadvise's own use.

# SEE ALSO

*sadvise*(1), *sadvise.yaml*(5), *sadvised*(8), *srun*(1)
