! SPDX-License-Identifier: MIT
! Rank 1 waits for rank 0, which sleeps: once through each of two modules.
subroutine meet(rank)
  use mpi_f08
  integer :: rank
  if (rank == 0) call execute_command_line("sleep 0.2")
  call MPI_Barrier(MPI_COMM_WORLD)
end subroutine

program late
  use mpi
  integer :: rank, error, value
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  if (rank == 0) then
    call execute_command_line("sleep 0.2")
    call MPI_Send(42, 1, MPI_INTEGER, 1, 5, MPI_COMM_WORLD, error)
  else
    call MPI_Recv(value, 1, MPI_INTEGER, 0, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    print '(I0)', value
  end if
  call meet(rank)
  call MPI_Finalize(error)
end program
