/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds the counting to a superblock. */
#ifndef ALGPROF_VGTOOL_TRANSLATE_INSTRUMENT_H
#define ALGPROF_VGTOOL_TRANSLATE_INSTRUMENT_H

#include "vgtool/translate/emitter.h"

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* Before the options are read, and after. */
void instrument_set_defaults(void);
void instrument_init(void);

/* Of the superblock's first instruction, or the number of its statements if it has none. */
Int instrument_first_mark(const IRSB *superblock);

/* Appends `in` to the emitter's superblock. The job knows its code by the address `reached_at`,
 * which a redirection makes differ. For `return_address`, see exits_follow_final(). */
void instrument(Emitter *emitter, const IRSB *in, Addr reached_at, Addr return_address);

#endif
