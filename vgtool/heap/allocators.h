/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions that allocate and free memory. They are known by any of their symbols. */
#ifndef ALGPROF_VGTOOL_HEAP_ALLOCATORS_H
#define ALGPROF_VGTOOL_HEAP_ALLOCATORS_H

#include "vgtool/symbols/functions.h"

#include "pub_tool_basics.h"

typedef enum {
    RETURNS_NOTHING,
    RETURNS_BLOCK,       /* or NULL if it fails */
    RETURNS_ERROR,       /* or 0, and then the block is where its first argument points */
    RETURNS_SIZE,        /* of the block, which it resizes in place if it can */
    RETURNS_NEW_HANDLER, /* it is no allocator, but shows what `operator new` will call */
} AllocatorResult;

typedef struct {
    AllocatorResult result;
    Bool frees; /* the block that is its first argument */
    /* The arguments that give the size of an item and their number, from 1; or 0. */
    UChar size, count;
    Bool is_of_rust;
} Allocator;

/* The one whose entry this is, or NULL. The symbols there must have been read. */
const Allocator *allocator_at(Addr address);
Bool allocator_is_in_glibc(const Function *function);

/* Of the objects that allocator_at() has looked in. */
typedef struct {
    Bool any;
    Bool of_rust;
    Bool rusts_default; /* which a program lacks if it has a #[global_allocator] */
} AllocatorsFound;

extern AllocatorsFound allocators_found;

#endif
