/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source files that a unit refers to by number. Use it inside core_try_reading(). */
#ifndef ALGPROF_VGTOOL_DWARF_FILE_TABLE_H
#define ALGPROF_VGTOOL_DWARF_FILE_TABLE_H

#include "vgtool/dwarf/units.h"

/* Fills in the files of the unit's LineTable, from the end of its header. The paths are spelt as
 * the core spells them. */
void file_table_read(const Unit *unit, Bytes from, Encoding encoding);

#endif
