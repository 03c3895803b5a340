/* SPDX-License-Identifier: MIT */
/* Keeps an export or a page from harming what it was made from. */
#ifndef ALGPROF_CLI_DESTINATION_H
#define ALGPROF_CLI_DESTINATION_H

#include "dumps/export.h"

/* False, with a message, if writing to `out` would replace a file that the profile was read from,
 * or add a profile to a directory that was read, where later reports would count it twice. */
bool destination_is_safe(const char *out, const struct export_format *format,
                         const struct profile *profile);

/* False, with a message, if `out` is a name that a run directory needs for itself. */
bool destination_spares_runs(const char *out);

#endif
