/* SPDX-License-Identifier: MIT */
/*
 * The fields of one of algprof's records, taken in order from a line that is changed in place.
 * A missing or malformed field fails the source and reads as "" or 0, so one check at the end of
 * a record is enough.
 */
#ifndef ALGPROF_DUMPS_PARSE_RECORD_H
#define ALGPROF_DUMPS_PARSE_RECORD_H

#include "dumps/model/heap.h"
#include "dumps/parse/source.h"

struct record {
    struct source *source;
    const char *kind; /* the first field */
    char *rest;       /* NULL after the last field */
};

/* Which of the profile's metrics each cost in a file stands for. */
struct columns {
    size_t count;
    uint32_t metrics[PROFILE_MAX_METRICS];
};

/* Fails the source at a repeated name, or beyond the limit. */
bool columns_add(struct columns *columns, struct profile *profile, const char *name,
                 struct source *source);

/* What the first line of a file of records must say. */
struct record_format {
    const char *magic;
    uint64_t version;
    const char *name;
    const char *description; /* follows "this is not" */
};

/* As source_open(), and then reads and checks the first line, if there is one. */
void records_open(struct source *source, const char *path, struct record_format format,
                  struct read_error *error);
struct record record_start(struct source *source, char *line);
const char *record_text(struct record *record);
uint64_t record_number(struct record *record);
/* Sets the first `width` costs, in the order of the profile's metrics. */
void record_costs(struct record *record, const struct columns *columns, cost_t *costs,
                  size_t width);
/* Reads PEAK KEPT PEAK KEPT. */
struct heap_figures record_heap_figures(struct record *record);
/* Reads RUN HOST PID IMAGE, and returns the profile's number for that process. */
uint32_t record_process(struct record *record, struct profile *profile);
/* Reads ID NAME HOOK into `ids`, whose detail is the file's ID and whose count is the profile's. */
void record_define_component(struct record *record, struct table *ids, struct profile *profile);
/* Reads an ID, and returns the profile's number for that component. */
uint32_t record_component(struct record *record, const struct table *ids);
/* Reads a version, and fails if it is above `known`. `what` names the format. */
bool record_version(struct record *record, const char *what, uint64_t known);

#endif
