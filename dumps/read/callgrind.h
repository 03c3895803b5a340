/* SPDX-License-Identifier: MIT */
/* The reader of callgrind-format files, by algprof or any other writer, and of cachegrind's. */
#ifndef ALGPROF_DUMPS_READ_CALLGRIND_H
#define ALGPROF_DUMPS_READ_CALLGRIND_H

#include "dumps/model/profile.h"
#include "dumps/parse/source.h"

/* Whether a file that starts so has such a header. */
bool callgrind_recognises(const char *head);
/* Adds each part of the file as a dump. Failures go to the source. */
void callgrind_read(struct profile *profile, struct source *source);

#endif
