! Each collective that the preload can carry, through the module that BINDING names, or else through mpif.h.
! Its namesakes in C and Python can join the same job.
program each_collective
#ifdef BINDING
  use BINDING
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer, parameter :: block = 600
  integer :: rank, ranks, index, error
  integer, allocatable :: whole(:), own(:), all_ranks(:)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  all_ranks = [(index / block, index = 0, block * ranks - 1)]
  own = [(rank, index = 1, block)]
  whole = all_ranks * merge(1, 0, rank == 1)

  call MPI_Bcast(whole, block * ranks, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
  call expect(all(whole == all_ranks))
  call MPI_Allreduce(MPI_IN_PLACE, whole, block * ranks, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  call expect(all(whole == all_ranks * ranks))
  call MPI_Reduce(all_ranks + rank, whole, block * ranks, MPI_INTEGER, MPI_MAX, 0, MPI_COMM_WORLD, error)
  call expect(rank /= 0 .or. all(whole == all_ranks + ranks - 1))
  call MPI_Allgather(own, block, MPI_INTEGER, whole, block, MPI_INTEGER, MPI_COMM_WORLD, error)
  call expect(all(whole == all_ranks))
  call MPI_Alltoall(all_ranks, block, MPI_INTEGER, whole, block, MPI_INTEGER, MPI_COMM_WORLD, error)
  call expect(all(whole == rank))
  call MPI_Gather(own, block, MPI_INTEGER, whole, block, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
  call expect(rank /= 1 .or. all(whole == all_ranks))
  call MPI_Reduce_scatter_block(all_ranks, own, block, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  call expect(all(own == rank * ranks))
  call MPI_Scatter(all_ranks, block, MPI_INTEGER, own, block, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
  call expect(all(own == rank))
  call MPI_Finalize(error)

contains
  subroutine expect(holds)
    logical, intent(in) :: holds
    if (.not. holds) call MPI_Abort(MPI_COMM_WORLD, 1, error)
  end subroutine
end program
