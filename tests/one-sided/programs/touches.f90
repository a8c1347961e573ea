! A load that comes too soon, for the module `access`.
program touches
  use mpi
  implicit none
  integer :: rank, request, error
  integer, asynchronous :: halo(4)
  halo = 1
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  if (rank == 0) then
    call MPI_Irecv(halo, 4, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, request, error)
    if (halo(2) == 0) print *, 'empty' ! /* load */
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  else
    call MPI_Send(halo, 4, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, error)
  end if
  call MPI_Finalize(error)
end program
