/* SPDX-License-Identifier: MIT */
/* The parts of the names that Python, Node and the JVM give to the code that they generate. */
#ifndef ALGPROF_NOLIBC_GENERATED_NAME_H
#define ALGPROF_NOLIBC_GENERATED_NAME_H

#include <stddef.h>

#define GENERATED_NAME_PYTHON "py::"
#define GENERATED_NAME_NODE "JS:"

/* The pointers are into the name. All is zero if it has none of those forms. */
struct generated_name {
    size_t language_length; /* of the prefix with which the name begins; the JVM writes none */
    const char *function;   /* as its programmer wrote it */
    size_t function_length;
    const char *place; /* the rest: a file, and from Node a line and a column; NULL from the JVM */
    const char *file;  /* the place, if it is just a path */
};

struct generated_name generated_name_split(const char *name);

#endif
