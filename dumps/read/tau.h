/* SPDX-License-Identifier: MIT */
/* The reader of TAU's profile.NODE.CONTEXT.THREAD files. */
#ifndef ALGPROF_DUMPS_READ_TAU_H
#define ALGPROF_DUMPS_READ_TAU_H

#include "dumps/model/profile.h"
#include "dumps/parse/source.h"

#define TAU_METRIC_DIRECTORY "MULTI__"
/* Marks an exported row whose one call stands for none: pprof hides a row without calls. */
#define TAU_UNCALLED "GROUP=\"ALGPROF_UNCALLED\""

/* Whether a file that starts so is one. */
bool tau_recognises(const char *head);
/* Whether TAU would give a profile this name. */
bool tau_is_file_name(const char *name);
/* Adds the file as a dump. Failures go to the source. */
void tau_read(struct profile *profile, struct source *source);

#endif
