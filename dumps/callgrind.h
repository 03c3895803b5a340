/* SPDX-License-Identifier: MIT */
/* The reader of callgrind-format files, by algprof or any other writer. */
#ifndef ALGPROF_DUMPS_CALLGRIND_H
#define ALGPROF_DUMPS_CALLGRIND_H

#include "dumps/profile.h"
#include "dumps/source.h"

/* Adds each part of the file as a dump. After a failure the profile is fit only to be released. */
bool callgrind_read(struct profile *profile, const char *path, struct read_error *error);

#endif
