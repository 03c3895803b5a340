/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions that allocate and free memory. They are known by any of their symbols. */
#ifndef ALGPROF_VGTOOL_HEAP_ALLOCATORS_H
#define ALGPROF_VGTOOL_HEAP_ALLOCATORS_H

#include "pub_tool_basics.h"

/* How many of its arguments, at most, say what a call does. */
#define ALLOCATOR_ARGUMENTS 4

typedef enum {
    RETURNS_NOTHING,
    RETURNS_BLOCK,       /* or NULL if it fails */
    RETURNS_ERROR,       /* or 0, and then the block is where its first argument points */
    RETURNS_SIZE,        /* of the block, which it resizes in place if it can */
    RETURNS_NEW_HANDLER, /* it is no allocator, but shows what `operator new` will call */
} AllocatorResult;

/* The arguments are numbered from 1, and 0 means that it has none of this kind. */
typedef struct {
    AllocatorResult result;
    UChar freed;
    UChar size;
    UChar count; /* of items of that size */
} Allocator;

/* The one whose entry this is, or NULL. The symbols there must have been read. */
const Allocator *allocator_at(Addr address);

#endif
