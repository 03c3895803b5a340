/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out, from the code alone, the calls that a thread made while it ran untranslated. */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_CALLS_H
#define ALGPROF_VGTOOL_FASTFORWARD_CALLS_H

#include "vgtool/costs/arcs.h"

#include "pub_tool_basics.h"

/* A block of the one call instruction that ends at this address, or NULL if there is none. */
Block *call_before(Addr return_address);

/* The arcs by which a call has reached `place`: its own, those of any tail calls, and NULL. */
Arc *const *call_path(Block *site, Place place, Bool may_call_main);

/* The jump by which a function can go straight on to `place`, in the same object; or NULL. */
Block *call_by_jump(const Function *from, Place place);

/* Some code has gone. */
void calls_forget(void);

#endif
