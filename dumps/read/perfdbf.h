/* SPDX-License-Identifier: MIT */
/* The reader of PerfDBF XML, the exchange format of TAU's first performance database. */
#ifndef ALGPROF_DUMPS_READ_PERFDBF_H
#define ALGPROF_DUMPS_READ_PERFDBF_H

#include "dumps/model/profile.h"
#include "dumps/parse/source.h"

/* Whether a file that starts so is XML, and whether it is of this kind. */
bool perfdbf_is_xml(const char *head);
bool perfdbf_recognises(const char *head);
/* Adds each thread of each trial as a dump. Failures go to the source. */
void perfdbf_read(struct profile *profile, struct source *source);

#endif
