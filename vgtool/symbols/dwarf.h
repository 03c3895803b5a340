/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Debug information that the core cannot read by itself. It never ends the job: what can be read
 * is, and a warning names the rest. */
#ifndef ALGPROF_VGTOOL_SYMBOLS_DWARF_H
#define ALGPROF_VGTOOL_SYMBOLS_DWARF_H

void dwarf_init(void);

#endif
