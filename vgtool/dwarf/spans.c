/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/dwarf/spans.h"

static Int by_start(const void *left, const void *right)
{
    const Span *a = left;
    const Span *b = right;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

/* Whether `earlier` loses at every point from the start of `span` on. */
static Bool is_beaten(const Span *earlier, const Span *span)
{
    return earlier->end <= span->start ||
           (earlier->end <= span->end && earlier->value <= span->value);
}

void spans_sort(Spans *spans)
{
    VG_(ssort)(spans->items, spans->count, sizeof(Span), by_start);
    for (UInt i = 0; i < spans->count; i++) {
        UInt behind = i;
        while (behind != 0 && is_beaten(&spans->items[behind - 1], &spans->items[i]))
            behind = spans->items[behind - 1].behind;
        spans->items[i].behind = behind;
    }
}

UInt spans_find(const Spans *spans, UWord point)
{
    UWord started = 0;
    UInt value = 0;

    for (UWord high = spans->count; started < high;) {
        UWord middle = (started + high) / 2;
        if (spans->items[middle].start <= point)
            started = middle + 1;
        else
            high = middle;
    }
    for (UWord number = started; number != 0; number = spans->items[number - 1].behind)
        if (point < spans->items[number - 1].end)
            value = VG_MAX(value, spans->items[number - 1].value);
    return value;
}
