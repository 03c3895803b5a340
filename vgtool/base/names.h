/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Interned strings: equal texts give the same Name, which lives for ever. */
#ifndef ALGPROF_VGTOOL_BASE_NAMES_H
#define ALGPROF_VGTOOL_BASE_NAMES_H

#include "pub_tool_basics.h"

typedef UInt Name; /* never 0 */

Name name_of(const HChar *text);
/* The Name of `left`, `separator` and `right` in a row. */
Name name_joined(const HChar *left, HChar separator, const HChar *right);
/* The Name of a path that is absolute, or starts from `directory`, which may be empty. */
Name name_of_path(const HChar *directory, const HChar *path);
const HChar *name_text(Name name);

/* "???", which the profile format uses for a file or object that is not known. */
Name name_unknown(void);

/* A place in the source. */
typedef struct {
    Name file;
    UInt line; /* 0 if it is not known */
} Position;

#endif
