"""As one_bcast.c. Python opens the MPI library late, and for this module alone."""
from array import array

from mpi4py import MPI

expected = array("i", range(100000))
values = expected[:] if MPI.COMM_WORLD.rank == 1 else array("i", [0]) * len(expected)
MPI.COMM_WORLD.Bcast(values, root=1)
if values != expected:
    MPI.COMM_WORLD.Abort(1)
