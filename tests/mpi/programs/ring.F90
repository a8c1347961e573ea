! Built once for each of Fortran's three interfaces. The test knows the lines of the calls.
program ring
#if INTERFACE == 2
  use mpi_f08
#elif INTERFACE == 1
  use mpi
#endif
  implicit none
#if INTERFACE == 0
  include 'mpif.h'
#endif
#if INTERFACE == 2
  type(MPI_Request) :: request
  type(MPI_Comm) :: comm
#else
  integer :: request, comm
#endif
  integer :: rank, got, total, round, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, comm, error)
  call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, 5, comm, request, error)
  call MPI_Send(rank, 1, MPI_INTEGER, rank, 5, comm, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_Barrier(comm, error)
  call MPI_Allreduce(got, total, 1, MPI_INTEGER, MPI_SUM, comm, error)
  do round = 2, 1, -1
    call MPI_Send(rank, 1, MPI_INTEGER, rank, 6, comm, error)
    call MPI_Send(rank, 1, MPI_INTEGER, rank, 7, comm, error)
    call MPI_Recv(got, 1, MPI_INTEGER, rank, 6, comm, MPI_STATUS_IGNORE, error)
    call MPI_Recv(got, 1, MPI_INTEGER, rank, 7, comm, MPI_STATUS_IGNORE, error)
  end do
  call MPI_Finalize(error)
  if (total /= 1) stop 1
end program
