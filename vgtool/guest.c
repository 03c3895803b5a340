/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/guest.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_vki.h"

static Bool accessible(Addr address, SizeT size, UInt protection)
{
    /* The core asserts on a range that wraps. */
    return address + size >= address && VG_(am_is_valid_for_client)(address, size, protection);
}

Bool guest_readable(Addr address, SizeT size)
{
    return accessible(address, size, VKI_PROT_READ);
}

Bool guest_read(void *to, Addr from, SizeT size)
{
    if (!guest_readable(from, size))
        return False;
    VG_(memcpy)(to, (const void *)from, size);
    return True;
}

Bool guest_write(Addr to, const void *from, SizeT size)
{
    if (!accessible(to, size, VKI_PROT_WRITE))
        return False;
    VG_(memcpy)((void *)to, from, size);
    return True;
}

GuestString guest_read_string(HChar *to, SizeT size, Addr from)
{
    for (SizeT i = 0; i < size; i++) {
        if ((i == 0 || VG_IS_PAGE_ALIGNED(from + i)) && !guest_readable(from + i, 1)) {
            to[0] = '\0';
            return GUEST_STRING_UNREADABLE;
        }
        to[i] = *(const HChar *)(from + i);
        if (to[i] == '\0')
            return GUEST_STRING_WHOLE;
    }
    to[size - 1] = '\0';
    return GUEST_STRING_CUT;
}
