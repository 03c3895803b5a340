! SPDX-License-Identifier: MIT
! Each kind of procedure, called a known number of times.
module physics
  integer, volatile :: steps = 0
contains
  subroutine advance()
    call inner()
    call inner()
  contains
    subroutine inner()
      steps = steps + 1
    end subroutine
  end subroutine
end module

subroutine outside()
  use physics
  call advance()
end subroutine

program job
  use physics
  call advance()
  call advance()
  call outside()
end program
