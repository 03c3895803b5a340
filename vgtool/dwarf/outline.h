/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a unit's functions are, in the code and in its namespaces and classes. The first question
 * about a unit reads all of it. Use these inside core_try_reading(). */
#ifndef ALGPROF_VGTOOL_DWARF_OUTLINE_H
#define ALGPROF_VGTOOL_DWARF_OUTLINE_H

#include "vgtool/dwarf/units.h"

/* The function that has code at an address of the file, or no entry. */
Entry outline_function_at(Unit *unit, Addr address);
/* The namespace, module, class or function that a function or its scope is in, or no entry. */
Entry outline_scope_of(Entry entry);

#endif
