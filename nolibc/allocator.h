/* SPDX-License-Identifier: MIT */
/* Memory for code that may run where there is no libc. */
#ifndef ALGPROF_NOLIBC_ALLOCATOR_H
#define ALGPROF_NOLIBC_ALLOCATOR_H

#include <stddef.h>

struct algprof_allocator {
    void *(*allocate)(size_t size); /* zeroed, or NULL; `size` is never 0 */
    void (*release)(void *memory);  /* never given NULL */
};

/* Accepts NULL. */
static inline void algprof_release(const struct algprof_allocator *allocator, void *memory)
{
    if (memory)
        allocator->release(memory);
}

/* An array that is never NULL for being empty. */
static inline void *algprof_allocate_array(const struct algprof_allocator *allocator, size_t count,
                                           size_t item_size)
{
    return allocator->allocate(count ? count * item_size : 1);
}

/* Moves `count` items to a larger array. NULL without memory, and then `items` is left as it is. */
void *algprof_grow_array(const struct algprof_allocator *allocator, void *items, size_t count,
                         size_t new_count, size_t item_size);

void algprof_copy(void *to, const void *from, size_t size);

#endif
