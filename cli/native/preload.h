/* SPDX-License-Identifier: MIT */
/* Has a native job load the library that times its calls to MPI. */
#ifndef ALGPROF_CLI_NATIVE_PRELOAD_H
#define ALGPROF_CLI_NATIVE_PRELOAD_H

/* Changes this process's environment, for the job to inherit. Warns if a rank must do without. */
void preload_mpi_library(void);

#endif
