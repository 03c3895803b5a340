/* SPDX-License-Identifier: MIT */
#include "base/slots.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    FIRST_CAPACITY = 16
};

static void place(struct slots *index, struct slot slot)
{
    size_t mask = index->capacity - 1;
    size_t at = slot.hash & mask;
    while (index->slots[at].item != 0)
        at = (at + 1) & mask;
    index->slots[at] = slot;
}

static void grow(struct slots *index)
{
    struct slots old = *index;
    index->capacity = old.capacity > 0 ? old.capacity * 2 : FIRST_CAPACITY;
    index->slots = memory_zeroed(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].item != 0)
            place(index, old.slots[i]);
    }
    free(old.slots);
}

void slots_add(struct slots *index, uint32_t hash, size_t item)
{
    if (item >= INT32_MAX)
        memory_exhausted();
    if (item * 4 >= index->capacity * 3)
        grow(index);
    place(index, (struct slot){hash, (uint32_t)item + 1});
}

void slots_release(struct slots *index)
{
    free(index->slots);
    *index = (struct slots){0};
}
