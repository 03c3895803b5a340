/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/base/guest.h"

#include "vgtool/base/arch.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

/* Every hook passes two names, and asking the core about them is a tenth of a short window. */
#define KNOWN_PAGES 64
static UWord readable_pages[KNOWN_PAGES]; /* page numbers plus 1 */

const GuestPatches *guest_patches;

static Bool accessible(Addr address, SizeT size, UInt protection)
{
    /* The core asserts on a range that wraps. */
    return address + size >= address && VG_(am_is_valid_for_client)(address, size, protection);
}

/* The core allows a mapping that goes on beyond its file, but touching that part raises SIGBUS.
 * setrlimit() tests the page safely, since it reads its argument before it rejects the resource. */
static Bool is_beyond_file(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);

    return segment && segment->kind == SkFileC &&
           ARCH_SYSCALL(__NR_setrlimit, ~0U, VG_PGROUNDDN(address)) == -VKI_EFAULT &&
           !(guest_patches && guest_patches->are_on_page(address));
}

static Bool usable(Addr address, SizeT size, UInt protection)
{
    return accessible(address, size, protection) &&
           (size == 0 || !is_beyond_file(address + size - 1));
}

Bool guest_readable(Addr address, SizeT size)
{
    return usable(address, size, VKI_PROT_READ);
}

Bool guest_mapped(Addr address, SizeT size)
{
    return accessible(address, size, VKI_PROT_READ);
}

Bool guest_read(void *to, Addr from, SizeT size)
{
    if (!guest_mapped(from, size))
        return False;
    if (guest_patches)
        guest_patches->copy_without(to, from, size);
    else
        VG_(memcpy)(to, (const void *)from, size);
    return True;
}

Bool guest_write(Addr to, const void *from, SizeT size)
{
    if (!usable(to, size, VKI_PROT_WRITE))
        return False;
    VG_(memcpy)((void *)to, from, size);
    return True;
}

void guest_forget_pages(void)
{
    for (UInt i = 0; i < KNOWN_PAGES; i++)
        readable_pages[i] = 0;
}

Bool guest_page_is_readable(Addr address)
{
    UWord page = address / VKI_PAGE_SIZE;

    if (readable_pages[page % KNOWN_PAGES] == page + 1)
        return True;
    if (!guest_readable(address, 1))
        return False;
    readable_pages[page % KNOWN_PAGES] = page + 1;
    return True;
}

GuestString guest_read_string(HChar *to, SizeT size, Addr from)
{
    for (SizeT i = 0; i < size;) {
        if (!guest_page_is_readable(from + i)) {
            to[0] = '\0';
            return GUEST_STRING_UNREADABLE;
        }
        SizeT page_end = VG_PGROUNDUP(from + i + 1) - from;
        for (SizeT end = VG_MIN(page_end, size); i < end; i++) {
            to[i] = *(const HChar *)(from + i);
            if (to[i] == '\0')
                return GUEST_STRING_WHOLE;
        }
    }
    to[size - 1] = '\0';
    return GUEST_STRING_CUT;
}
