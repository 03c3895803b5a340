/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The job's memory, at addresses that may be wrong. Nothing here faults. */
#ifndef ALGPROF_VGTOOL_BASE_GUEST_H
#define ALGPROF_VGTOOL_BASE_GUEST_H

#include "pub_tool_basics.h"

Bool guest_readable(Addr address, SizeT size);
/* Quicker, since it does not check for a mapping that goes on beyond the end of its file. That
 * cannot happen to code and its tables, which the linker has put in the file. */
Bool guest_mapped(Addr address, SizeT size);
Bool guest_read(void *to, Addr from, SizeT size);
Bool guest_write(Addr to, const void *from, SizeT size);

typedef enum {
    GUEST_STRING_WHOLE,
    GUEST_STRING_CUT, /* it did not fit; `to` has its beginning */
    GUEST_STRING_UNREADABLE,
} GuestString;

/* Always terminates `to`. */
GuestString guest_read_string(HChar *to, SizeT size, Addr from);

/* The job may have changed its mappings. */
void guest_forget_pages(void);

/* Quick, if it has been asked since guest_forget_pages(). */
Bool guest_page_is_readable(Addr address);

/* Fast-forward writes over some of the job's code, and then keeps those pages from being read. */
typedef struct {
    Bool (*are_on_page)(Addr address);
    void (*copy_without)(void *to, Addr from, SizeT size);
} GuestPatches;

extern const GuestPatches *guest_patches; /* or NULL */

#endif
