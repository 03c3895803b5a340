/* SPDX-License-Identifier: MIT */
/* What a rule excludes from each component of one run, in a form that a database can keep. */
#ifndef ALGPROF_HISTORY_EXCLUDE_EXCLUDED_PARTS_H
#define ALGPROF_HISTORY_EXCLUDE_EXCLUDED_PARTS_H

#include "base/buffer.h"
#include "history/exclude/excluded_costs.h"
#include "history/regress/samples.h"

/* Adds the fields of each struct excluded_part as texts, each with its zero, and then a checksum.
 */
void excluded_parts_write(struct buffer *parts, const struct profile *profile,
                          const struct excluded_costs *excluded);
/* Gives them to the sample. False, with nothing given, if they are absent or damaged. */
bool excluded_parts_read(const struct buffer *parts, const struct samples *samples,
                         struct sample *sample, const struct rule *rule);

#endif
