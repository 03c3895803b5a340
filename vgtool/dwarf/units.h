/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The units of .debug_info, and the entries in them. Use these inside core_try_reading(). */
#ifndef ALGPROF_VGTOOL_DWARF_UNITS_H
#define ALGPROF_VGTOOL_DWARF_UNITS_H

#include "vgtool/dwarf/debug_file.h"

/* The unit that has code at an address of the file, or NULL. */
Unit *unit_at(DebugFile *file, Addr address);
UnitIndex *unit_index(Unit *unit);
void debug_file_close(DebugFile *file);

/* Begins an entry. NULL at the end of a list of children. */
const Abbreviation *take_abbreviation(Unit *unit, Bytes *from);
/* One of these two must follow it. */
Attributes take_attributes(const Unit *unit, const Abbreviation *abbreviation, Bytes *from);
void skip_attributes(const Unit *unit, const Abbreviation *abbreviation, Bytes *from);

/* The entry that a value refers to. */
Entry value_entry(Unit *unit, Value value);

#endif
