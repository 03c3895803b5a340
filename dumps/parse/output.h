/* SPDX-License-Identifier: MIT */
/*
 * A file, or a set of files in a directory, that is written whole or not at all: under other names
 * first, then renamed. Standard output, devices and pipes can only be written directly.
 */
#ifndef ALGPROF_DUMPS_PARSE_OUTPUT_H
#define ALGPROF_DUMPS_PARSE_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "base/names.h"

#define OUTPUT_STANDARD "-"

/* Adds the directory's files that a new set makes stale, by their paths within it. */
typedef bool stale_lister(const char *directory, struct names *files);

struct output {
    FILE *stream; /* of the current file. Writers need not check it: closing it does */
    int error;    /* the errno of the first failure */
    char *path;
    char *partial; /* where things are until the end, or NULL */

    stale_lister *list_stale; /* NULL unless this is a directory */
    bool made_directory;
    struct names files;
};

/* Finish the output whether or not these succeed. */
bool output_open_file(struct output *output, const char *path);
bool output_open_directory(struct output *output, const char *path, stale_lister *list_stale);

/* In a directory, closes the current file and opens another: "NAME" or "SUBDIRECTORY/NAME". */
bool output_next_file(struct output *output, const char *name);
/* Notes errno, unless something failed before. Always false. */
bool output_fail(struct output *output);

/* Puts everything in place, or removes it after a failure. Returns 0 or an errno. */
int output_finish(struct output *output);

#endif
