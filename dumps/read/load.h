/* SPDX-License-Identifier: MIT */
/*
 * Loads run directories, other tools' directories and profile files into one profile, and warns of
 * whatever makes a run incomplete. After a failure the profile is fit only to be released.
 */
#ifndef ALGPROF_DUMPS_READ_LOAD_H
#define ALGPROF_DUMPS_READ_LOAD_H

#include "dumps/model/profile.h"
#include "dumps/parse/source.h"

/* A file that is reached twice, or has copies, counts once. All are added to base/inputs.h. */
bool profile_load(struct profile *profile, const char *const *paths, size_t path_count,
                  struct read_error *error);

/* Loads what a PID of this host wrote into a directory that others may still be writing to. */
bool profile_load_pid(struct profile *profile, const char *directory, uint64_t pid,
                      struct read_error *error);

#endif
