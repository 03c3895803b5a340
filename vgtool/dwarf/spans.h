/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ranges that may nest or overlap, each with a value. Zeroed Spans are empty. */
#ifndef ALGPROF_VGTOOL_DWARF_SPANS_H
#define ALGPROF_VGTOOL_DWARF_SPANS_H

#include "vgtool/base/memory.h"

#include "pub_tool_basics.h"

typedef struct {
    UWord start, end;
    UInt value;  /* not 0 */
    UInt behind; /* the number, from 1, of the nearest earlier span that can still win; or 0 */
} Span;

typedef ARRAY_OF(Span) Spans;

static inline void spans_add(Spans *spans, UWord start, UWord end, UInt value)
{
    ARRAY_PUSH(*spans) = (Span){start, end, value, 0};
}

/* After the last spans_add(), and before the first spans_find(). */
void spans_sort(Spans *spans);
/* The highest value among the spans that hold `point`, or 0. */
UInt spans_find(const Spans *spans, UWord point);

#endif
