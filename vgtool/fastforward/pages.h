/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which of the job's code the processor may run, and the sites in it at which a thread must stop.
 *
 * Code starts without the permission to execute, which Valgrind's translator does not need. A page
 * gets it once it has been scanned. A site is then a breakpoint or a jump, written over the code,
 * and a protection key keeps everyone from reading that page. A page that is read all the same, or
 * that cannot be given a key, gets its own bytes back and is run translated. If that proves slow,
 * it may be given the processor's own breakpoints.
 */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_PAGES_H
#define ALGPROF_VGTOOL_FASTFORWARD_PAGES_H

#include "pub_tool_basics.h"

/* A set of bits. */
typedef enum {
    SITE_REQUEST = 1,
    SITE_SIMULATED = 2, /* an instruction whose result must be Valgrind's */
    SITE_ENTRY = 4,     /* of a watched function */
    SITE_EXIT = 8,      /* a call of one, or the place that it returns to */
    SITE_ESCAPE = 16,   /* the entry of a function that unwinds the stack, such as longjmp */
    SITE_SHORTCUT = 32, /* a request that jumps to its stub by itself */
    /* With SITE_ENTRY. Only the job's word says that an instruction begins here, and it may write
     * other code over it, so the page is never patched. */
    SITE_GENERATED = 64,
} SiteKind;

#define REQUEST_SIZE 19

void pages_init(Bool may_patch);

/* The job has mapped this range, or changed its protection. */
void pages_mapped(Addr start, SizeT size, Bool is_shared);
void pages_protected(Addr start, SizeT size);
/* The job is about to change this range. Its code becomes as if it had never run. */
void pages_forget(Addr start, SizeT size, Bool is_unmapped);

/* The code from `address` on that is yet to be scanned, and no more than `most` around it. */
Bool pages_unscanned(Addr address, SizeT most, Addr *start, Addr *end);
/* Ends a scan: lets the processor run all of the range that has not been kept from it. */
void pages_release(Addr start, Addr end);
void pages_keep_translated(Addr address);
/* Whether the page is translated only for its sites, and there are breakpoints for all of them. */
Bool pages_fit_breakpoints(Addr address);
/* No thread may be running untranslated. */
void pages_use_breakpoints(Addr address);
Bool pages_can_run(Addr address);
Bool pages_are_patched(Addr address);
Bool pages_are_shared(Addr address);

void pages_add_site(Addr address, SiteKind kind);
void pages_remove_generated_sites(Addr start, Addr end);
/* The kinds of the site at this address, or 0. */
UInt pages_site_at(Addr address);
/* The first site in the range that is of one of these kinds, or 0. */
Addr pages_site_in(Addr start, SizeT size, UInt kinds);

/* Copies the job's memory, with its own bytes at each site. */
void pages_copy(void *to, Addr from, SizeT size);
/* Someone is about to read this range. False if it has no page with a key. */
Bool pages_unpatch(Addr start, SizeT size);
/* For a job that reads itself in a way that ignores keys. */
void pages_stop_patching(void);

#endif
