/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names that the job has given to the code that it generates, by address. */
#ifndef ALGPROF_VGTOOL_SYMBOLS_GENERATED_H
#define ALGPROF_VGTOOL_SYMBOLS_GENERATED_H

#include "pub_tool_basics.h"

struct Function;

/* None overlap. An address that has been used and has no name is a range of one byte. */
typedef struct {
    Addr end, start;           /* in this order, since an OSet has its key first */
    Addr entry;                /* before `start` if other code has replaced its first part */
    struct Function *function; /* for functions.c; NULL until the range is used */
    HChar name[];              /* may be empty */
} GeneratedRange;

/* NULL if there is none. Valid until a name is added or removed. */
GeneratedRange *generated_at(Addr address);
/* For an address that has no range. */
GeneratedRange *generated_add_unnamed(Addr address);

/* Is told of each range that is about to lose all or some of its addresses. */
typedef void GeneratedReplaced(const GeneratedRange *range);

/* The name replaces what these addresses had. False if that changes nothing. */
Bool generated_add(Addr start, Addr end, const HChar *name, GeneratedReplaced *replaced);
/* Code that is unmapped loses its name. What had none may still get one. */
void generated_remove_names(Addr start, Addr end, GeneratedReplaced *replaced);

#endif
