! As one_bcast.c, through the module that BINDING names.
program one_bcast
  use BINDING
  implicit none
  integer, parameter :: count = 100000
  integer :: values(count) = 0, expected(count), rank, index, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do index = 1, count
    expected(index) = index - 1
  end do
  if (rank == 1) values = expected
  call MPI_Bcast(values, count, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
  if (any(values /= expected)) call MPI_Abort(MPI_COMM_WORLD, 1, error)
  call MPI_Finalize(error)
end program
