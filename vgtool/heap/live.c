/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/heap/live.h"

#include "vgtool/base/guest.h"
#include "vgtool/base/map.h"

#include "pub_tool_vki.h"

/* The word before each of glibc's blocks is the size that it set aside, plus these flags. */
#define GLIBC_FLAGS 7UL
#define GLIBC_IS_MAPPED 2UL
#define GLIBC_MOST_PADDING 64

#define HAS_GLIBC_HEADER (1UL << 63)

static Map sizes; /* by address; plus HAS_GLIBC_HEADER */

static Bool header_fits(Addr address, SizeT size)
{
    const UWord *header = (const UWord *)address - 1;

    if (address % sizeof *header != 0 || !guest_page_is_readable((Addr)header))
        return False;
    return (*header & ~GLIBC_FLAGS) - size <=
           GLIBC_MOST_PADDING + (*header & GLIBC_IS_MAPPED ? VKI_PAGE_SIZE : 0);
}

void live_add(Addr address, SizeT size, Bool is_from_glibc)
{
    *map_at(&sizes, address) =
        size | (is_from_glibc && header_fits(address, size) ? HAS_GLIBC_HEADER : 0);
}

/* Outside the windows, the block may have been freed and its address given to another. Other
 * allocators keep an address for blocks of much the same size, but glibc does not. */
SizeT live_take(Addr address)
{
    UWord entry = map_take(&sizes, address);
    SizeT size = entry & ~HAS_GLIBC_HEADER;

    return (entry & HAS_GLIBC_HEADER) && !header_fits(address, size) ? 0 : size;
}
