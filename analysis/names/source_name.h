/* SPDX-License-Identifier: MIT */
/* What the programmer called a function that a compiler or a profiler has renamed. */
#ifndef ALGPROF_ANALYSIS_NAMES_SOURCE_NAME_H
#define ALGPROF_ANALYSIS_NAMES_SOURCE_NAME_H

#include "nolibc/spelling.h"

/* NULL if the symbol is that name already; otherwise the caller frees it. */
char *source_name_of(const char *symbol, const char *file, enum origin *origin);

#endif
