! Heat spreads over a plate from its hot left edge. docs/porting.md ports it to OpenACC.
module physics
  implicit none
contains
  real function conductivity(heat)
    real, intent(in) :: heat
    conductivity = 0.2 + 0.0004 * heat
  end function

  subroutine step(n, old, new, change)
    integer, intent(in) :: n
    real, intent(in) :: old(0:n + 1, 0:n + 1)
    real, intent(inout) :: new(0:n + 1, 0:n + 1)
    real, intent(out) :: change
    real :: flow
    integer :: i, j
    change = 0
    do j = 1, n
      do i = 1, n
        flow = old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1) - 4 * old(i, j)
        new(i, j) = old(i, j) + conductivity(old(i, j)) * flow
        change = max(change, abs(flow))
      end do
    end do
  end subroutine
end module

program plate
  use physics
  implicit none
  integer, parameter :: n = 64
  real :: heat(0:n + 1, 0:n + 1), next(0:n + 1, 0:n + 1), change
  integer :: time
  heat = 0
  heat(0, :) = 100
  next = heat
  do time = 1, 200
    call step(n, heat, next, change)
    call step(n, next, heat, change)
    if (mod(time, 100) == 0) then
      print '(i4, 2f9.4)', time, heat(4, n / 2), change
    end if
  end do
end program
