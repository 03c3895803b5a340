/* SPDX-License-Identifier: MIT */
/* The files in which inlined calls are written. Older runs give those without their directories. */
#ifndef ALGPROF_ANALYSIS_LINES_INLINED_FILES_H
#define ALGPROF_ANALYSIS_LINES_INLINED_FILES_H

#include "dumps/model/inlining.h"

struct inlined_files {
    const struct profile *profile; /* keeps BY_SOURCE */
    struct names bases;
    struct table paths; /* group: function; subject: of `bases`; count: the file's name + 1 */
};

/* The name of the file of a call that was inlined into this function, or NOT_FOUND. */
uint32_t inlined_files_find(struct inlined_files *files, uint32_t function, struct inlining call);
void inlined_files_release(struct inlined_files *files);

#endif
