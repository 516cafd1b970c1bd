"""A serial library with its own stand-in for MPI is called before mpi4py is loaded, and after."""

import ctypes

solver = ctypes.CDLL("./solver.so")
assert solver.solve() == 15

from mpi4py import MPI  # noqa: E402

MPI.COMM_WORLD.Bcast(bytearray(100000))
assert solver.solve() == 15
