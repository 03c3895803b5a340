/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/distinct.h"

/* Half of this gives a standard error of 2.6%. */
#define LARGEST_SAMPLE 3000
#define MARGIN_PERCENT 12

static Bool is_sampled(const Distinct *distinct, UWord hash)
{
    return (map_hash(hash) >> 12 & ((1UL << distinct->halvings) - 1)) == 0;
}

static void halve(Distinct *distinct)
{
    Map old = distinct->sample;

    distinct->sample = (Map){0};
    distinct->halvings++;
    map_reserve(&distinct->sample, old.used);
    for (MapEntry *entry = NULL; (entry = map_next(&old, entry));)
        if (is_sampled(distinct, entry->key))
            map_at(&distinct->sample, entry->key);
    map_free(&old);
}

void distinct_add(Distinct *distinct, UWord hash)
{
    distinct->additions++;
    if (is_sampled(distinct, hash))
        map_at(&distinct->sample, hash != 0 ? hash : 1);
    if (distinct->sample.used > LARGEST_SAMPLE)
        halve(distinct);
}

ULong distinct_at_most(const Distinct *distinct)
{
    ULong estimate = (ULong)distinct->sample.used << distinct->halvings;

    if (distinct->halvings != 0)
        estimate += estimate * MARGIN_PERCENT / 100;
    return VG_MIN(estimate, distinct->additions);
}

void distinct_clear(Distinct *distinct)
{
    map_free(&distinct->sample);
    *distinct = (Distinct){0};
}
