/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/base/tally.h"

#include "vgtool/base/map.h"

#include "pub_tool_mallocfree.h"

#define FIRST_CAPACITY 16
#define INDEX_SIZE(capacity) (2 * (UWord)(capacity))

static UInt *slot_of(const Tally *tally, UWord key)
{
    UWord mask = INDEX_SIZE(tally->capacity) - 1;
    UWord i = map_hash(key) & mask;

    while (tally->index[i] != 0 && tally->entries[tally->index[i] - 1].key != key)
        i = (i + 1) & mask;
    return &tally->index[i];
}

static void grow(Tally *tally)
{
    tally->capacity = tally->capacity != 0 ? 2 * tally->capacity : FIRST_CAPACITY;
    tally->entries =
        VG_(realloc)("algprof.tally", tally->entries, tally->capacity * sizeof(TallyEntry));
    VG_(free)(tally->index);
    tally->index = VG_(calloc)("algprof.tally", INDEX_SIZE(tally->capacity), sizeof(UInt));
    for (UInt i = 0; i < tally->count; i++)
        *slot_of(tally, tally->entries[i].key) = i + 1;
}

UInt tally_seek(Tally *tally, UWord key)
{
    if (tally->capacity == 0)
        grow(tally);

    UInt *slot = slot_of(tally, key);
    if (*slot != 0)
        return *slot - 1;

    tally->entries[tally->count] = (TallyEntry){key, 0};
    *slot = ++tally->count;
    if (tally->count == tally->capacity)
        grow(tally);
    tally->entries[tally->count].key = 0;
    return tally->count - 1;
}

void tally_merge(Tally *to, Tally *from)
{
    if (to->count == 0) {
        *to = *from;
        *from = (Tally){0};
    }
    for (UInt i = 0; i < from->count; i++)
        tally_add(to, from->entries[i].key, from->entries[i].sum);
    tally_free(from);
}

void tally_free(Tally *tally)
{
    VG_(free)(tally->entries);
    VG_(free)(tally->index);
    *tally = (Tally){0};
}
