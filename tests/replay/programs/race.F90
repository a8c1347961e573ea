! On 3 ranks: rank 0 takes the others' messages in the order of their delays, which REVERSE turns round.
program race
#if INTERFACE == 2
  use mpi_f08
#elif INTERFACE == 1
  use mpi
#endif
  use iso_c_binding
  implicit none
#if INTERFACE == 0
  include 'mpif.h'
#endif
#if INTERFACE == 2
  type(MPI_Request) :: requests(2)
#else
  integer :: requests(2)
#endif
  interface
    subroutine usleep(microseconds) bind(c)
      import c_int
      integer(c_int), value :: microseconds
    end subroutine
  end interface
  integer :: rank, first, got(2), which, round, unset, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call get_environment_variable('REVERSE', status=unset)
  do round = 1, 2
    call MPI_Barrier(MPI_COMM_WORLD, error)
    if (rank > 0) then
      call usleep(20000 * merge(rank, 3 - rank, unset /= 0))
      call MPI_Send(rank, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, error)
    else if (round == 1) then
      call MPI_Recv(first, 1, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
      call MPI_Recv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    else
      call MPI_Irecv(got(1), 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, requests(1), error)
      call MPI_Irecv(got(2), 1, MPI_INTEGER, 2, 0, MPI_COMM_WORLD, requests(2), error)
      call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE, error)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
      print '(a, 2i2)', 'first', first, which
    end if
  end do
  call MPI_Finalize(error)
end program
