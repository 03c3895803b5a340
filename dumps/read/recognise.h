/* SPDX-License-Identifier: MIT */
/* Chooses a file's reader by its content. */
#ifndef ALGPROF_DUMPS_READ_RECOGNISE_H
#define ALGPROF_DUMPS_READ_RECOGNISE_H

#include "dumps/model/profile.h"
#include "dumps/parse/source.h"

/* Whether this is a regular file that starts as a profile does, or one that cannot be opened. */
bool file_may_be_profile(const char *path);

/* Reads the file once, so it may be a pipe. After a failure the profile is fit only to be
 * released. */
bool file_read_profile(struct profile *profile, const char *path, struct read_error *error);

#endif
