/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source files that a unit refers to by number. Use it inside core_try_reading(). */
#ifndef ALGPROF_VGTOOL_DWARF_FILE_TABLE_H
#define ALGPROF_VGTOOL_DWARF_FILE_TABLE_H

#include "vgtool/dwarf/units.h"

/* The path is spelt as the core spells it for the file's lines. It may be name_unknown(). */
Name file_table_path(Unit *unit, ULong number);

#endif
