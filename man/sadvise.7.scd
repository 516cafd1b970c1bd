sadvise(7)

# NAME

sadvise - advice on a Slurm job's nodes, rank order and MPI algorithms

# SYNOPSIS

*srun*|*sbatch*|*salloc* [*--advise*=_WORD_[,_WORD_...]] ...

# DESCRIPTION

Where a site has enabled sadvise, jobs are submitted as always. It can do three
things for a job on several nodes:

*Nodes*
	When the job starts, it can get nodes that are clearly faster than Slurm's
	own choice. They are of the same kind, and the job starts no later. Even a job
	on one node is kept off a node that computes slowly.

	That needs sadvise's selector in Slurm's controller; *sadvise status* says
	whether the site has it. Without it, nodes are chosen only for a job that can
	start at once.

*Rank order*
	Which rank runs on which of the job's nodes. With the word *pattern*, *mpi* or
	*fast*, an *srun* that spans its allocation can have its ranks arranged to suit
	the switches. Rank 0 stays on the first node. Unless you name a *pattern*, or
	an earlier run has a profile, the new order must slow none of the MPI functions
	that your program imports.

	When whole nodes trade places, the tasks get SLURM_NODEID and Slurm's node
	lists in the new order too, so a rank that is computed from them equals
	SLURM_PROCID. If some node lacks the plugin, they stay as Slurm set them. The
	batch script's own list always does.

	Each step is ordered by itself. If a rank leaves files on its node for the next
	step, give both steps the same *pattern*, or no words.

*Hints*
	A collective uses another algorithm where the MPI library's own choice is
	clearly worse. A program that links MPI gets this unasked, under *srun* and
	under *mpirun* in a batch script; see *THE PRELOAD*.

Your own node list, exclusions, distribution, binding and MPI tuning always
stay as you set them. If anything goes wrong, the job runs as plain Slurm would
run it. Nothing is printed unless you ask, or mistype a word.

*sadvise job* _ID_ tells what was decided for a job, and why.

# WORDS

Words tell sadvise what it may do, and what your program is like. The site sets
the defaults. The variable *SADVISE* overrides those, and *--advise* overrides
both.

Words given to *sbatch* or *salloc* also hold for the job's steps, unless a step
has its own. They do not pass to another job that your job submits.

*off*
	Leave the job alone. A step can turn advice on again with *exact* or *fast*.
	A word that is not known counts as *off*.

*exact*
	The default level. Allow only changes that keep every legal MPI program
	right, and the results of its collectives the same bit for bit. You get better
	nodes and faster collectives. A new rank order takes *pattern* or *mpi* as well.

*fast*
	Also allow a new rank order, which may change which ranks share a node, and any
	algorithm for floating-point reductions. Sums can then change in their last bits.

	A step without the preload gets hints through its MPI library instead. Its
	program must then keep three conditions, or else its results can be wrong, or
	it can hang or crash:

	- Every reduction operation is commutative.
	- All ranks of a call use the same datatype.
	- A call with MPI_IN_PLACE passes a valid send type, such as
	  MPI_DATATYPE_NULL.

*verbose*
	Print one line with the advice. It does not show the selector's choice of
	nodes, which *sadvise job* does.

*pattern*=_P_
	Say what the program mostly does: *allreduce*, *alltoall*, *bcast*,
	*allgather*, *ring* or *halo3d*. Nodes and rank order are then chosen for
	that alone. Without it, nodes are chosen for *allreduce*, or by the selector
	for an earlier run's profile.

	*halo3d* is an exchange between neighbours on a periodic grid from
	MPI_Dims_create, numbered by rows.

*tag*=_NAME_
	Label runs that do the same work. Your runs with the same tag and size form
	a workload, and are compared with each other. Without a tag, runs are grouped
	by their program and job name.

*mpi*
	Give the preload also to a program behind a wrapper, or to one that loads MPI
	late, as mpi4py does. It also allows a new rank order.

# WHEN THERE ARE NO HINTS

All ranks get the same hints, or none does. Even with *fast*, a step gets none
if:

- it sets collective algorithms itself, in a variable, on its command line, in
  its script, or in an MCA parameter file;
- its library is not one that the site lists;
- *--export* does not start with ALL;
- it is heterogeneous, uses *--multi-prog* or *--jobid*, or has several ranks a
  node and its own *--distribution*.

Under hcoll or UCC, another algorithm is used only after the job has timed it to
be clearly faster.

A step at *fast* without the preload gets Open MPI's hints in a rules file, in the
site's hints directory. In a container that cannot see it, Open MPI uses its
defaults. If only some ranks see it, they choose different algorithms, and hang.

Open MPI 4.1 lets a rules file win over a forced algorithm. So sadvise looks for
your own tuning in the batch script, and in the files that it includes by a plain
path. If your tuning reaches *mpirun* any other way, use *off*.

# THE PRELOAD

The library libsadvise-mpi.so picks an algorithm for each collective call. It also
records a profile: the step's time in MPI, its collectives, who sends to whom, and
which node the others waited for. *sadvise job* shows the profile, and later runs
of the same program are advised from it. Sending it in MPI_Finalize takes at most
a second.

It serves Open MPI 4 and 5, MPICH 4 and 5 with the device ch4, MVAPICH 4 and Intel
MPI 2021. Under any other library it passes every call on. It is appended to your
own LD_PRELOAD, and your own PMPI tools keep working. If you tune collectives
yourself, you get only the profile.

A step does not get the preload if its ranks may get different environments, or
if *--export* sets LD_PRELOAD. Nor does it while the site only records its advice
(shadow mode), or if the job is among the few that are left alone at random for
comparison (the control group).

The preload would break a program with AddressSanitizer, or a serial one that
looks for MPI by a weak symbol, so sadvise withholds it from those. It cannot
recognise them behind a wrapper or in a batch script. Do not give *mpi* to a job
that runs such a program.

A batch script does not get the preload if it sets SADVISE to *off*, or sets
SLURM_EXPORT_ENV. Nor does it if it gives *mpirun* hosts, another launcher than
Slurm, LD_PRELOAD or several programs, or if it looks whether LD_PRELOAD is set.
*sadvise job* says why.

A program whose ranks disagree on the size of a collective call breaks MPI's
rules, and needs *off*. So does one in which a library or a script calls a
collective through a handle from *dlopen*(3), on only some ranks.

If only some ranks load the preload, they wait five seconds in MPI_Init for the
others. The program then runs as without it.

# ENVIRONMENT

*SADVISE*
	The words. Unlike *--advise*, it does no harm where the plugin is absent.

	Set it before you run *sbatch*, because a line in the script runs after the
	job's nodes were chosen. There is one exception. sadvise reads the script at
	submission, and leaves the choice of nodes to Slurm if the script sets the
	variable to *off*. That fails if *sbatch* reads the script from a pipe, if the
	daemon does not answer at the submission, or if the job asks for one node.

	On a host without the plugin the variable has no effect, and the selector may
	still choose the job's nodes.

A job may see further variables with SADVISE in their names. They are for
sadvise's own use.

# EXAMPLES

Opt out:

	SADVISE=off sbatch job.sh

Say that the program mostly does alltoall, and see the advice:

	srun --advise=pattern=alltoall,verbose ./solver

Give a Python program the preload, and see its profile:

	srun --advise=mpi python3 solver.py++
sadvise job _ID_

# SEE ALSO

*sadvise*(1), *sadvise.yaml*(5), *sadvised*(8), *srun*(1)
