/* SPDX-License-Identifier: MIT */
/* Which of algprof's dumps have been read, by what their headers say and not by their names. */
#ifndef ALGPROF_DUMPS_RUN_PARTS_H
#define ALGPROF_DUMPS_RUN_PARTS_H

#include "dumps/model/profile.h"

/* A journal lists this dump. With --separate-threads it does so for each thread. */
void parts_expect(struct profile *profile, uint32_t process, uint64_t part);
/* Whether or not a filter admits it. */
void parts_add(struct profile *profile, uint32_t process, uint64_t part);

/* Warns if an expected dump was not read, as when another has taken its name. */
void parts_require_expected(struct profile *profile);
/* Warns of a gap in the dumps of each of the first processes that has no journal. */
void parts_require_sequence(struct profile *profile, size_t process_count);

bool parts_is_export(const char *path);

/* Of the dumps that were merged into an export. */
struct export_sources {
    size_t count;
    size_t read;     /* that the profile has too */
    size_t exported; /* that an earlier export has too */
};

/* Adds the export's dumps to `exported`. A fault in the file is left for its reader to report. */
struct export_sources parts_of_export(const struct profile *profile, const char *path,
                                      struct names *exported);

#endif
