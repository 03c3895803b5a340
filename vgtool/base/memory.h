/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Allocation. The core ends the process when memory runs out, so nothing here fails. */
#ifndef ALGPROF_VGTOOL_BASE_MEMORY_H
#define ALGPROF_VGTOOL_BASE_MEMORY_H

#include "pub_tool_basics.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

/* Zeroed, with no overhead, and never freed. */
static inline void *memory_permanent(SizeT size)
{
    return VG_(memset)(VG_(perm_malloc)(size, sizeof(UWord)), 0, size);
}

static inline void *address_in_result(SysRes result)
{
    return sr_isError(result) ? NULL : (void *)sr_Res(result);
}

static inline void *address_itself(void *address)
{
    return address;
}

/* Zeroed and never freed, and only the pages that are used take memory. It may return NULL. */
static inline void *memory_untouched(SizeT size)
{
    __auto_type result = VG_(am_shadow_alloc)(size);

    /* Early SDKs return an address or NULL, and later ones a SysRes. */
    return _Generic(result, SysRes : address_in_result, default : address_itself)(result);
}

/* An array that grows. Unlike an XArray it has a type, and indexing it calls nothing. */
#define ARRAY_OF(Type)  \
    struct {            \
        Type *items;    \
        UWord count;    \
        UWord capacity; \
    }

static inline void *array_with_room(void *items, UWord count, UWord *capacity, SizeT item_size)
{
    if (LIKELY(count < *capacity))
        return items;
    *capacity = 2 * count + 4;
    return VG_(realloc)("algprof.array", items, *capacity * item_size);
}

/* The new last item, to assign to. Evaluates `array` several times. */
#define ARRAY_PUSH(array)                                                               \
    (*((array).items = array_with_room((array).items, (array).count, &(array).capacity, \
                                       sizeof(__typeof__(*(array).items))),             \
       &(array).items[(array).count++]))

#define ARRAY_FREE(array)                     \
    do {                                      \
        VG_(free)((array).items);             \
        (array).items = NULL;                 \
        (array).count = (array).capacity = 0; \
    } while (0)

static inline Bool addresses_are_near(Addr a, Addr b, SizeT most_apart)
{
    return a - b + most_apart <= 2 * most_apart;
}

#endif
