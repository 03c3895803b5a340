/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The name of a function that DWARF describes. Use it inside core_try_reading(). */
#ifndef ALGPROF_VGTOOL_DWARF_FUNCTION_NAME_H
#define ALGPROF_VGTOOL_DWARF_FUNCTION_NAME_H

#include "vgtool/dwarf/units.h"

/* As its symbol would be shown. If DWARF has no symbol for it, as with gcc's static functions and
 * lambdas, the name has its namespaces and classes but no parameters. */
Name function_name(Entry function);

#endif
