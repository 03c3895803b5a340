/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds the counting code to each superblock. */
#ifndef ALGPROF_VGTOOL_TRANSLATE_INSTRUMENT_H
#define ALGPROF_VGTOOL_TRANSLATE_INSTRUMENT_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* Sets the core's defaults, before the user's options are read. */
void instrument_set_defaults(void);
/* Sets what exact counts depend on, whatever the user's options said. */
void instrument_init(void);

IRSB *instrument(const VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout);

#endif
