/* SPDX-License-Identifier: MIT */
/*
 * The one check of a path that the user gave for output. It is refused, with a message, if writing
 * there would harm a database, a run, a program, or anything that base/inputs.h has been told of.
 */
#ifndef ALGPROF_CLI_COMMON_DESTINATION_H
#define ALGPROF_CLI_COMMON_DESTINATION_H

#include "dumps/write/export.h"

/* For a page, a verdict or a log, which never takes the place of a profile either. */
bool destination_is_safe(const char *out);
/* The same for `outs[index]`, which must also differ from those before it. Those may be NULL. */
bool destination_is_safe_among(const char *const *outs, size_t index);
/* For --callgrind-out-file, which replaces an earlier profile. */
bool destination_is_safe_for_dump(const char *out);
/* An export may replace an earlier one, but not go where later reports would count it twice. */
bool destination_is_safe_for_export(const char *out, const struct export_format *format);

#endif
