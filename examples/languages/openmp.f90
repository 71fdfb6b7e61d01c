! A parallel loop on four OpenMP threads.
subroutine check(number, round)
  integer, intent(in) :: number
  integer, intent(inout) :: round
  if (mod(number, 1000) == 0) round = round + 1
end subroutine

subroutine work(round)
  integer, intent(inout) :: round
  integer :: number
  do number = 1, 250000
    call check(number, round)
  end do
end subroutine

program openmp
  integer :: part, round
  round = 0
  !$omp parallel do num_threads(4) reduction(+:round)
  do part = 1, 4
    call work(round)
  end do
  if (round /= 1000) stop 1
end program
