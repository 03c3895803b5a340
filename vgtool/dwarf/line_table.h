/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source lines of a unit's code. Use these inside core_try_reading(). */
#ifndef ALGPROF_VGTOOL_DWARF_LINE_TABLE_H
#define ALGPROF_VGTOOL_DWARF_LINE_TABLE_H

#include "vgtool/dwarf/units.h"

/* `address` is in the file. In both results the file may be name_unknown(). */
Position line_table_find(Unit *unit, Addr address);
Name line_table_file(Unit *unit, ULong number);

#endif
