/* SPDX-License-Identifier: MIT */
/* The records of a dump that give its call paths. Private to the callgrind reader. */
#ifndef ALGPROF_DUMPS_READ_CALLGRIND_PATHS_H
#define ALGPROF_DUMPS_READ_CALLGRIND_PATHS_H

#include "dumps/parse/record.h"

/* The profile's numbers for what a file has defined, in the file's order. */
struct numbering {
    uint32_t *numbers;
    size_t count;
};

/* Starts zeroed. */
struct path_reader {
    struct numbering names;
    struct numbering frames;
    struct numbering paths;
};

void path_reader_name(struct path_reader *reader, struct record *record, struct profile *profile);
void path_reader_frame(struct path_reader *reader, struct record *record, struct profile *profile);
/* Reads PARENT FRAME, and returns the profile's number for the path; PATH_NONE after a failure. */
uint32_t path_reader_path(struct path_reader *reader, struct record *record,
                          struct profile *profile);
void path_reader_release(struct path_reader *reader);

#endif
