"""As each_collective.F90. Python opens the MPI library late, and for this module alone."""
from array import array

from mpi4py import MPI

world, block = MPI.COMM_WORLD, 600
rank, ranks = world.rank, world.size


def blocks(values):
    return array("i", [value for value in values for _ in range(block)])


def expect(holds):
    if not holds:
        world.Abort(1)


all_ranks, own = blocks(range(ranks)), blocks([rank])
whole = all_ranks[:] if rank == 1 else blocks([0] * ranks)
world.Bcast(whole, root=1)
expect(whole == all_ranks)
world.Allreduce(MPI.IN_PLACE, whole)
expect(whole == blocks(each * ranks for each in range(ranks)))
world.Reduce(blocks(each + rank for each in range(ranks)), whole, op=MPI.MAX)
expect(rank != 0 or whole == blocks(each + ranks - 1 for each in range(ranks)))
world.Allgather(own, whole)
expect(whole == all_ranks)
world.Alltoall(all_ranks, whole)
expect(whole == blocks([rank] * ranks))
world.Gather(own, whole, root=1)
expect(rank != 1 or whole == all_ranks)
world.Reduce_scatter_block(all_ranks, own)
expect(own == blocks([rank * ranks]))
world.Scatter(all_ranks, own)
expect(own == blocks([rank]))
