/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/misses.h"

#define RECENT_COUNT 8192

static TallyEntry recent[RECENT_COUNT];
static TallyEntry *used[RECENT_COUNT];
static UInt used_count;

static __attribute__((noinline)) void replace(ComponentCosts *owner, TallyEntry *entry, UWord key)
{
    if (entry->key != 0)
        tally_add(&owner->charges, entry->key, entry->sum);
    else
        used[used_count++] = entry;
    *entry = (TallyEntry){key, 1};
}

void misses_add(ComponentCosts *owner, Charge charge)
{
    TallyEntry *entry = &recent[map_hash(charge.key) % RECENT_COUNT];

    if (LIKELY(entry->key == charge.key))
        entry->sum++;
    else
        replace(owner, entry, charge.key);
}

void misses_drain(ComponentCosts *owner)
{
    for (UInt i = 0; i < used_count; i++) {
        tally_add(&owner->charges, used[i]->key, used[i]->sum);
        used[i]->key = 0;
    }
    used_count = 0;
}
