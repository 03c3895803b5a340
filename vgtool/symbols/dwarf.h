/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes over the reading of lines and inlined calls from the core. That never ends the job: what
 * can be read is, and a warning names the rest. */
#ifndef ALGPROF_VGTOOL_SYMBOLS_DWARF_H
#define ALGPROF_VGTOOL_SYMBOLS_DWARF_H

void dwarf_init(void);

#endif
