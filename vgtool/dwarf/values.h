/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The values of attributes, in each of their forms. Use these inside core_try_reading(). */
#ifndef ALGPROF_VGTOOL_DWARF_VALUES_H
#define ALGPROF_VGTOOL_DWARF_VALUES_H

#include "vgtool/dwarf/debug_file.h"

/* -1 if it varies. */
Int form_size(UInt form, Encoding encoding);
Bool form_is_address_index(UInt form);

Value take_value(Bytes *from, UInt form, Encoding encoding);
/* NULL if the value is no string, or is in a file that was not found. */
const HChar *value_string(const Unit *unit, Value value);
Addr value_address(const Unit *unit, Value value);

Bytes section_from(DebugFile *file, SectionKind kind, ULong offset);
/* A number of `size` bytes from a table that begins at `base`. */
ULong section_item(DebugFile *file, SectionKind kind, ULong base, ULong index, UInt size);

#endif
