/* SPDX-License-Identifier: MIT */
#include "dumps/model/inlining.h"

#include "dumps/format.h"

uint32_t inlining_add(struct profile *profile, struct inlining inlining)
{
    struct table *all = &profile->inlinings;
    uint64_t depth =
        inlining.parent != INLINING_NONE ? table_at(all, inlining.parent - 1)->count : 0;
    if (depth == FORMAT_MAX_INLINE_DEPTH)
        return NOT_FOUND;
    uint32_t index = table_intern(all, (struct key){inlining.parent, inlining.function,
                                                    pair_of(inlining.file, inlining.line)});
    table_at(all, index)->count = depth + 1;
    return index + 1;
}

struct inlining inlining_at(const struct profile *profile, uint32_t number)
{
    struct key key = table_at(&profile->inlinings, number - 1)->key;
    return (struct inlining){key.group, key.subject, pair_first(key.detail),
                             pair_second(key.detail)};
}

void inlining_rename(struct profile *profile, uint32_t number, uint32_t function)
{
    table_at(&profile->inlinings, number - 1)->key.subject = function;
}

void inlining_charge(struct profile *profile, struct key key, const cost_t *costs)
{
    table_add(&profile->costs[BY_INLINE], key, 0, costs, costs);
    while (key.detail != INLINING_NONE) {
        key.detail = inlining_at(profile, (uint32_t)key.detail).parent;
        table_add(&profile->costs[BY_INLINE], key, 0, NULL, costs);
    }
}
