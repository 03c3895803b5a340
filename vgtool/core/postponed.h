/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A trace puts off two kinds of write: constants that go to the guest state, and additions to the
 * tool's clocks. An exit makes them itself. For a fault, a list after the trace's code says which
 * were still to be made at each place, so that the job and the tool see what they would have seen.
 */
#ifndef ALGPROF_VGTOOL_CORE_POSTPONED_H
#define ALGPROF_VGTOOL_CORE_POSTPONED_H

#include "vgtool/core/core.h"

/* For the writers of inserts. Outside a trace, an addition is made at once. */
void postponed_add(ULong *variable, Int amount);
Int postponed_amount(const ULong *variable);
/* Writes the additions, each multiplied by `sign`. They still count as postponed. */
void postponed_write_additions(Int sign);

/* For the rest of this folder. */

void postponed_start(void);
/* Between these two calls, the code is on a path where the additions have been made. */
void postponed_hide_additions(Bool hide);
void postponed_make_additions(void);
void postponed_put(Int offset, UWord constant);
void postponed_cancel_put(Int offset);
/* Adds the list to `size` bytes of code. Returns the new size, but writes nothing past `room`. */
SizeT postponed_finish(UChar *code, SizeT size, SizeT room);

/* Whether the code at this address of the host is on the usual path of a trace. */
Bool postponed_has_writes(Addr host_ip);
/* Makes the writes that it has put off. With `sign` -1, it takes the additions back. */
void postponed_catch_up(Addr host_ip, Guest *guest, Int sign);

#endif
