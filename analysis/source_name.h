/* SPDX-License-Identifier: MIT */
/* What the programmer called a function that a compiler or a profiler has renamed. */
#ifndef ALGPROF_ANALYSIS_SOURCE_NAME_H
#define ALGPROF_ANALYSIS_SOURCE_NAME_H

#include <stdbool.h>

/* How a symbol's code relates to the function. A later kind says more. */
enum origin {
    ORIGIN_WHOLE,    /* it is the function, perhaps in another spelling */
    ORIGIN_CLONE,    /* a copy for some of its callers: .constprop, .isra */
    ORIGIN_REENTRY,  /* callgrind's name for it while it is already running: f'2 */
    ORIGIN_FRAGMENT, /* a piece that it jumps to or calls: .cold, .part */
    ORIGIN_REGION,   /* one of its OpenMP regions, which GCC's run-time library calls */
};

/* NULL if the symbol is that name already; otherwise the caller frees it. */
char *source_name_of(const char *symbol, const char *file, enum origin *origin);

/* Whether it is a file that is compiled, unlike a header. */
bool source_is_unit(const char *file);

#endif
