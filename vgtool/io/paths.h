/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The absolute names of what the job's system calls refer to. Each lasts until the next call. */
#ifndef ALGPROF_VGTOOL_IO_PATHS_H
#define ALGPROF_VGTOOL_IO_PATHS_H

#include "pub_tool_basics.h"

/* What the kernel calls it, which for a pipe or a socket does not start with a slash. */
const HChar *path_of_descriptor(Int fd, Bool is_unlinked);

/* What follows the last slash. The core's strrchr() cannot find one at the very start. */
const HChar *path_last_part(const HChar *path);

typedef enum {
    PATH_FOLLOWED, /* through every symbolic link */
    PATH_OF_LINK,  /* through all but a last one */
    PATH_GONE,     /* only its directory may exist */
} PathLookup;

/* For a string of the job's, relative to a directory's descriptor or to AT_FDCWD. NULL if it cannot
 * be read, or is empty. */
const HChar *path_at(Int directory, Addr name, PathLookup lookup);

#endif
