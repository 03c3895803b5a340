/* SPDX-License-Identifier: MIT */
/* What a run directory holds, going by names, and the file that identifies the run. */
#ifndef ALGPROF_DUMPS_RUN_DIRECTORY_H
#define ALGPROF_DUMPS_RUN_DIRECTORY_H

#include "base/names.h"
#include "dumps/parse/source.h"

/* Adds the names that start with `prefix` in sorted order. False, with errno, on failure. */
bool directory_list(const char *directory, const char *prefix, struct names *names);

bool directory_holds(const char *directory, const char *name);

/* Whether a run directory gives this name a meaning. */
bool directory_is_run_file(const char *name);

/* With its parents. One that exists is left as it is. False, with errno, on failure. */
bool directory_make(const char *directory);
/* With all that it holds. False, with errno, on failure. */
bool directory_remove(const char *directory);

/* The id in a directory's FORMAT_RUN_FILE, which the caller frees, or NULL on failure. */
char *directory_run_id(const char *directory, struct read_error *error);

/* The path of the journal that goes with a dump, or NULL if the dump has another kind of name.
 * The caller frees it. */
char *directory_journal_of(const char *dump_path);

/* The same for the I/O trace that would go with a journal. */
char *directory_trace_of(const char *journal_path);

/* This machine, as the names of a run's files have it. The caller frees it. */
char *directory_host(void);

/* Adds the names of the journals that a PID of this machine wrote. It lists no directory, which a
 * thousand ranks on a shared file system could not all afford. */
void directory_find_journals(const char *directory, uint64_t pid, struct names *names);

#endif
