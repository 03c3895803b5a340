/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The executables and libraries that are mapped. */
#ifndef ALGPROF_VGTOOL_SYMBOLS_OBJECTS_H
#define ALGPROF_VGTOOL_SYMBOLS_OBJECTS_H

#include "vgtool/base/map.h"
#include "vgtool/base/names.h"

#include "pub_tool_basics.h"

/* One mapping of one file's code. Everything that is found by address is kept in it, so that a
 * library loaded in the place of another inherits nothing. */
typedef struct Object {
    Addr start, end;
    Name path;
    Addr bias;            /* from the file's addresses to those in memory */
    Addr eh_frame_header; /* or 0 */
    Map ranges;           /* for functions.c, by the start of an unwind table entry */
    Map places;           /* for functions.c, by address where there is no such entry */
    Map blocks;           /* for blocks.c */
    Map exit_counts;      /* for exit_counts.c */
    Map allocators;       /* for allocators.c */
    Bool has_allocators;  /* they have been looked for */
    Bool is_elf;          /* otherwise the job has probably generated its code */
    Bool has_symbols;     /* they have been asked for */
    Bool is_searched;     /* for watched functions */
    struct Object *next;
} Object;

/* Never NULL: all code that comes from no file shares one Object. */
Object *object_at(Addr address);

Bool object_exists_in(Addr start, SizeT size);

/* Takes off the list, and returns, an object that overlaps the range; NULL if there is none. */
Object *object_take(Addr start, SizeT size);
void object_free(Object *object);

#endif
