/* SPDX-License-Identifier: GPL-2.0-or-later */
/* libalgprof's way into the tool from untranslated code. See ALGPROF_SHORTCUT. */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_SHORTCUTS_H
#define ALGPROF_VGTOOL_FASTFORWARD_SHORTCUTS_H

#include "vgtool/core/core.h"

/* Points the shortcut after this request at the request's stub. False if there is none. */
Bool shortcut_open(Addr request);

/* Takes a thread that has stopped part way through such a request back to its start. */
void shortcut_back_up(Guest *guest);

#endif
