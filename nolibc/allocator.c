/* SPDX-License-Identifier: MIT */
#include "nolibc/allocator.h"

void *algprof_grow_array(const struct algprof_allocator *allocator, void *items, size_t count,
                         size_t new_count, size_t item_size)
{
    void *grown = algprof_allocate_array(allocator, new_count, item_size);

    if (grown && items) {
        algprof_copy(grown, items, count * item_size);
        allocator->release(items);
    }
    return grown;
}

void algprof_copy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = ((const char *)from)[i];
}
