/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/generated.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_oset.h"

/* Sorted by their ends, so that the first one to end after an address is quick to find. */
static OSet *ranges;

static GeneratedRange *first_in(Addr start, Addr end)
{
    Addr least_end = start + 1;

    if (!ranges)
        return NULL;
    VG_(OSetGen_ResetIterAt)(ranges, &least_end);
    GeneratedRange *range = VG_(OSetGen_Next)(ranges);
    return range && range->start < end ? range : NULL;
}

static GeneratedRange *insert(Addr start, Addr end, Addr entry, const HChar *name)
{
    if (!ranges)
        ranges = VG_(OSetGen_Create)(offsetof(GeneratedRange, end), NULL, VG_(malloc),
                                     "algprof.generated", VG_(free));

    GeneratedRange *range = VG_(OSetGen_AllocNode)(ranges, sizeof *range + VG_(strlen)(name) + 1);
    *range = (GeneratedRange){.start = start, .end = end, .entry = entry};
    VG_(strcpy)(range->name, name);
    VG_(OSetGen_Insert)(ranges, range);
    return range;
}

/* What lies before `start` and after `end` keeps its name, but is no longer in use. */
static void cut(GeneratedRange *range, Addr start, Addr end, GeneratedReplaced *replaced)
{
    replaced(range);
    VG_(OSetGen_Remove)(ranges, &range->end);
    if (range->start < start)
        insert(range->start, start, range->entry, range->name);
    if (end < range->end)
        insert(end, range->end, range->entry, range->name);
    VG_(OSetGen_FreeNode)(ranges, range);
}

GeneratedRange *generated_at(Addr address)
{
    return first_in(address, address + 1);
}

GeneratedRange *generated_add_unnamed(Addr address)
{
    return insert(address, address + 1, address, "");
}

Bool generated_add(Addr start, Addr end, const HChar *name, GeneratedReplaced *replaced)
{
    GeneratedRange *old = first_in(start, end);

    if (old && old->entry == start && old->start == start && old->end == end &&
        VG_STREQ(old->name, name))
        return False;
    for (; old; old = first_in(start, end))
        cut(old, start, end, replaced);
    insert(start, end, start, name);
    return True;
}

void generated_remove_names(Addr start, Addr end, GeneratedReplaced *replaced)
{
    Addr next = start;

    for (GeneratedRange *range; next < end && (range = first_in(next, end));) {
        next = range->end;
        if (range->name[0] != '\0')
            cut(range, start, end, replaced);
    }
}
