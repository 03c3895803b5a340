/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The bounds of functions, from the unwind tables in the job's memory. Stripping leaves these, and
 * the SDK does not tell where a symbol ends.
 */
#ifndef ALGPROF_VGTOOL_SYMBOLS_EH_FRAME_H
#define ALGPROF_VGTOOL_SYMBOLS_EH_FRAME_H

#include "pub_tool_basics.h"

typedef struct {
    Addr start, end;
    /* It begins with a frame already on the stack: a part split off from some function. */
    Bool is_fragment;
} CodeRange;

/* `header` is the address of an .eh_frame_hdr section. False if no entry covers `address`. */
Bool eh_frame_find(Addr header, Addr address, CodeRange *range);
/* The start of the table's entry with this index, or 0 after the last. */
Addr eh_frame_start(Addr header, UInt index);

#endif
