/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A dump's call paths: the contexts of a component, with the inlined calls between them. */
#ifndef ALGPROF_VGTOOL_DUMP_PATHS_H
#define ALGPROF_VGTOOL_DUMP_PATHS_H

#include "vgtool/base/text.h"
#include "vgtool/costs/collected.h"

#include "pub_tool_basics.h"

/* An inlined call that led from one path to another. Instructions change between a few often. */
typedef struct {
    UInt from, id;
    Name file;
    UInt path;
} RecentInlining;

#define RECENT_INLININGS 64

/* Starts zeroed. Its maps give the numbers that the file has for things. */
typedef struct {
    Text *text;
    Map names, pairs, frames;
    UWord written; /* paths of earlier sections */

    /* The section's paths, which count from 1. */
    Tally paths; /* by parent and frame */
    Map nodes;   /* the component's contexts, by the id of that which opened its hook */
    RecentInlining recent[RECENT_INLININGS];
    ARRAY_OF(ULong) fields; /* the calls and the costs of each */
    UWord next;             /* how many of them have been written */
} PathWriter;

/* Begins a section, and writes the names and frames that are new in it. */
void paths_gather(PathWriter *writer, Text *text, const ComponentCosts *costs);
/* Writes one of its paths. False if none is left. */
Bool paths_write_next(PathWriter *writer);
void paths_free(PathWriter *writer);

#endif
