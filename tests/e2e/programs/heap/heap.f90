! SPDX-License-Identifier: MIT
! Three calls, each of which allocates 8,000 bytes and frees them.
program heap
    integer :: i
    do i = 1, 3
        call work(1000)
    end do
end program

subroutine work(n)
    integer, intent(in) :: n
    real(8), allocatable :: values(:)
    allocate(values(n))
    values = 1
    deallocate(values)
end subroutine
