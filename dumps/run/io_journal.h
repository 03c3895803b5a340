/* SPDX-License-Identifier: MIT */
/* The reader of the journals' I/O records. */
#ifndef ALGPROF_DUMPS_RUN_IO_JOURNAL_H
#define ALGPROF_DUMPS_RUN_IO_JOURNAL_H

#include "dumps/model/profile.h"
#include "dumps/parse/source.h"

/* Those that the scope asks for. No other metric can be added afterwards. */
void io_add_metrics(struct profile *profile);

/*
 * Adds what the scope asks for, and warns of limits. Call it after all other reading. The first
 * `whole_count` journals count in full, and the others only as far as the profile has their dumps.
 */
bool io_read_journals(struct profile *profile, const struct names *paths, size_t whole_count,
                      struct read_error *error);

#endif
