module flow
  use mpi
  implicit none
contains
  subroutine meet()
    integer :: error
    character(len=8) :: text
    write (text, '(i0)') 1
    call MPI_Barrier(MPI_COMM_WORLD, error)
  end subroutine
end module

subroutine outer_step()
  use flow
  call meet()
end subroutine

subroutine advance() bind(c)
  call outer_step()
end subroutine
