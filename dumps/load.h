/* SPDX-License-Identifier: MIT */
/*
 * Loads run directories, other tools' directories and profile files into one profile, and warns of
 * whatever makes a run incomplete. After a failure the profile is fit only to be released.
 */
#ifndef ALGPROF_DUMPS_LOAD_H
#define ALGPROF_DUMPS_LOAD_H

#include <sys/stat.h>

#include "dumps/profile.h"
#include "dumps/source.h"

/* Without its dot, since callgrind's users also give their files this name in full. */
#define ANY_DUMP_PREFIX "callgrind.out"

/* A file that is reached twice is read once. */
bool profile_load(struct profile *profile, const char *const *paths, size_t path_count,
                  struct read_error *error);

/* Loads what a PID of this host wrote into a directory that others may still be writing to. */
bool profile_load_pid(struct profile *profile, const char *directory, uint64_t pid,
                      struct read_error *error);

void profile_note_input(struct profile *profile, const char *path);
/* Whether this is a profile, a journal, a database or another tool's directory that was loaded. */
bool profile_was_read_from(const struct profile *profile, const struct stat *status);

#endif
