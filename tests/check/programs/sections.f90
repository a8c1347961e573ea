! Rank 0 starts sends from two sections that are not contiguous and from an expression,
! a sum from another section, and misdescribes two variables.
module grid
  real(8) :: field(4, 8) = 0
  integer :: sizes(3) = 0
end module

program sections
  use mpi
  use grid
  implicit none
  integer :: rank, n, i, error, requests(3), first, second
  real(8) :: sink(64), own
  common /pair/ first, second
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  n = 8 - command_argument_count()
  if (rank == 0) then
    call MPI_Isend(field(1, 1:n), n, MPI_REAL8, 1, 0, MPI_COMM_WORLD, requests(1), error)
    call MPI_Isend(field(2, :), 8, MPI_REAL8, 1, 0, &
                   MPI_COMM_WORLD, requests(2), error)
    call MPI_Isend(field(:, 3), 4, MPI_REAL8, 1, 0, MPI_COMM_WORLD, requests(3), error)
    call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE, error)
    call MPI_Isend(2 * field(:, 2), 4, MPI_REAL8, 1, 0, MPI_COMM_WORLD, requests(1), error)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
    call MPI_Iallreduce(field(4, :), sink, 8, MPI_REAL8, MPI_SUM, MPI_COMM_SELF, requests(1), error)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
    call MPI_Send(field(3, :), 8, MPI_REAL8, 1, 0, MPI_COMM_WORLD, error)
    call MPI_Send(dble(n), 1, MPI_REAL8, 1, 0, MPI_COMM_WORLD, error)
    call MPI_Send(first, 2, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
    call MPI_Send(sizes, 4, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
    own = 0
    call MPI_Send(own, 1, MPI_REAL, 1, 0, MPI_COMM_WORLD, error)
  else
    do i = 1, 9
      call MPI_Recv(sink, 512, MPI_PACKED, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end do
  end if
  call MPI_Finalize(error)
end program
