! The same from Fortran, with calls whose bindings convert arrays.
program loop
  use mpi
  implicit none
  character(20) :: word
  integer :: rounds, round, got, total, requests(1), error
  double precision :: start

  call MPI_Init(error)
  call get_command_argument(1, word)
  read (word, *) rounds
  start = MPI_Wtime()
  do round = 1, rounds
    call MPI_Irecv(got, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, requests(1), error)
    call MPI_Send(round, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, error)
    call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, error)
    call MPI_Allreduce(got, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  print '(a, f0.1)', 'ns-per-call ', (MPI_Wtime() - start) * 1d9 / (4d0 * rounds)
  call MPI_Finalize(error)
end program
