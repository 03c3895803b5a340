/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The addresses of a unit, a function or an inlined call. Use it inside core_try_reading(). */
#ifndef ALGPROF_VGTOOL_DWARF_RANGES_H
#define ALGPROF_VGTOOL_DWARF_RANGES_H

#include "vgtool/dwarf/debug_file.h"

/* Leaves out those of code that the linker has dropped. */
void ranges_add(const Unit *unit, const Attributes *attributes, Spans *to, UInt value);

#endif
