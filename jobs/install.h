/* SPDX-License-Identifier: MIT */
/* Where the rest of algprof and its Valgrind are. The caller frees each path. */
#ifndef ALGPROF_JOBS_INSTALL_H
#define ALGPROF_JOBS_INSTALL_H

#include <stdbool.h>

#define TOOL_FILE "algprof-" VALGRIND_PLATFORM
#define MPI_LIBRARY_FILE "libalgprof-mpi.so"

enum install_part {
    INSTALL_PROGRAMS,
    INSTALL_TOOL,         /* a directory for VALGRIND_LIB */
    INSTALL_OWN_VALGRIND, /* only a bundle has one */
    INSTALL_LIBRARIES,
    INSTALL_PKG_CONFIG,
    INSTALL_CMAKE_PACKAGE,
    INSTALL_MANUALS,
    INSTALL_GSTREAMER_PLUGIN,
    INSTALL_MPI_LIBRARY,
};

/* Looks relative to this executable, installed or in the build tree, and then where configure was
 * told. NULL if it is nowhere; for the tool, after saying what to do. */
char *install_find(enum install_part part);
/* The same for the tool, by a name that Valgrind can put in a job's LD_PRELOAD if there is one. */
char *install_tool_for_job(void);

/* The launcher. NULL, after saying what to do, unless it runs and is of the tool's version. */
char *install_launcher(void);
/* The vgdb beside the launcher. NULL, after saying what to do, if it is not there. */
char *install_vgdb(void);

#endif
