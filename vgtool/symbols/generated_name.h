/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of the names that Python, Node and the JVM give to generated code. */
#ifndef ALGPROF_VGTOOL_SYMBOLS_GENERATED_NAME_H
#define ALGPROF_VGTOOL_SYMBOLS_GENERATED_NAME_H

#include "pub_tool_basics.h"

/* All point into the name, except `language`. */
typedef struct {
    const HChar *language; /* the prefix that sets it apart from a function in C; may be empty */
    const HChar *function; /* as its programmer wrote it; NULL if the name has no known form */
    SizeT length;          /* of `function` */
    const HChar *file;     /* of a Python function that has one; otherwise NULL */
} GeneratedName;

GeneratedName generated_name_split(const HChar *name);

#endif
