/* SPDX-License-Identifier: MIT */
/* Reads the JSON of the PaScal Analyzer, and that of the PaScal Viewer of 2019. */
#ifndef ALGPROF_DUMPS_READ_PASCAL_H
#define ALGPROF_DUMPS_READ_PASCAL_H

#include "dumps/model/study.h"
#include "dumps/parse/source.h"

/* Whether this is a regular file that starts as JSON does. */
bool pascal_recognises(const char *path);

/* After a failure the study is fit only to be released. */
bool pascal_read(struct study *study, const char *path, struct read_error *error);

#endif
