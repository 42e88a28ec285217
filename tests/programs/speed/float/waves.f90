! Shallow-water waves on a periodic grid, in array syntax.
program waves
  implicit none
  integer, parameter :: side = 96
  real(8), parameter :: step = 0.02d0, gravity = 9.81d0
  real(8), dimension(side, side) :: height, east, north
  character(16) :: argument
  integer :: i, j, percent, turn

  percent = 100
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) percent
  end if
  forall (i = 1:side, j = 1:side) height(i, j) = 1 + 1 / (10d0 + (i - 30)**2 + (j - 50)**2)
  east = 0
  north = 0
  do turn = 1, max(1, 4 * percent)
    east = 0.999d0 * east - step * gravity * (cshift(height, 1, 1) - height)
    north = 0.999d0 * north - step * gravity * (cshift(height, 1, 2) - height)
    height = height - step * (height * east - cshift(height * east, -1, 1) &
                              + height * north - cshift(height * north, -1, 2))
  end do
  print '(a, f12.3, a, f8.5)', 'volume ', sum(height), ', crest ', maxval(height)
end program
