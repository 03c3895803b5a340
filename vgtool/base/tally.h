/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sums under keys, kept in the order in which the keys first came. A component runs much the same
 * code each time, so the key that is wanted is usually the next one: adding then needs no hashing,
 * and reads memory in order. A zeroed Tally is empty.
 */
#ifndef ALGPROF_VGTOOL_BASE_TALLY_H
#define ALGPROF_VGTOOL_BASE_TALLY_H

#include "pub_tool_basics.h"

typedef struct {
    UWord key;
    ULong sum;
} TallyEntry;

typedef struct {
    TallyEntry *entries; /* one with the key 0 follows the last */
    UInt *index;         /* a hash table of positions in `entries`, plus 1 */
    UInt count, capacity;
    UInt next;
} Tally;

/* Finds or adds a key, and returns its position. */
UInt tally_seek(Tally *tally, UWord key);

/* The same, but quick if it is the next key. The key must not be 0. */
static inline UInt tally_position(Tally *tally, UWord key)
{
    UInt at = tally->next;

    if (UNLIKELY(!tally->entries || tally->entries[at].key != key))
        at = tally_seek(tally, key);
    tally->next = at + 1;
    return at;
}

static inline void tally_add(Tally *tally, UWord key, ULong amount)
{
    UInt at = tally_position(tally, key);

    tally->entries[at].sum += amount;
}

/* Frees `from`. */
void tally_merge(Tally *to, Tally *from);
void tally_free(Tally *tally);

#endif
