! Calls note() from routines of each kind. The tests know the lines.
module halo
  interface
    subroutine note(label) bind(c)
      use iso_c_binding
      integer(c_int), value :: label
    end subroutine
  end interface
contains
  subroutine exchange
    call note(1)
  end subroutine
end module

subroutine relax
  use halo
  call note(2)
  !$omp parallel num_threads(1)
  call note(3)
  !$omp end parallel
end subroutine

program heat
  use halo
  call exchange
  call relax
  call note(4)
  !$omp parallel num_threads(1)
  call note(5)
  !$omp end parallel
end program
