/* SPDX-License-Identifier: MIT */
/* Memory for code that may run where there is no libc. */
#ifndef ALGPROF_INTERVALS_ALLOCATOR_H
#define ALGPROF_INTERVALS_ALLOCATOR_H

#include <stddef.h>

struct algprof_allocator {
    void *(*allocate)(size_t size); /* zeroed, or NULL; `size` is never 0 */
    void (*release)(void *memory);  /* never given NULL */
};

#endif
