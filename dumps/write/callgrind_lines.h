/* SPDX-License-Identifier: MIT */
/*
 * Writes single lines of a callgrind file, with compressed names. Private to the callgrind writer.
 * Costs come in the profile's order, and are written in that of the file's columns.
 */
#ifndef ALGPROF_DUMPS_WRITE_CALLGRIND_LINES_H
#define ALGPROF_DUMPS_WRITE_CALLGRIND_LINES_H

#include "dumps/model/sites.h"
#include "dumps/write/export.h"

/* In place of a function: the node that makes the calls that nothing else accounts for. */
#define LINES_ROOT NOT_FOUND
/* For a cost on no known line. */
#define LINES_NOWHERE ((struct site){NOT_FOUND, 0, INLINING_NONE})

struct callgrind_lines {
    FILE *stream;
    const struct profile *profile;
    uint32_t columns[PROFILE_MAX_METRICS];
    size_t column_count;
    struct names objects;
    struct names files;
    struct table functions;
    struct function current;
    const char *current_file; /* which inlined code changes */
    struct table inlinings;   /* subject: one that has been defined */
    uint32_t inlining;        /* of the current self costs */
};

void lines_init(struct callgrind_lines *out, const struct export_job *job, FILE *stream);
void lines_release(struct callgrind_lines *out);

void lines_text(struct callgrind_lines *out, const char *prefix, const char *text);
void lines_events(struct callgrind_lines *out);
/* Ends a line. */
void lines_costs(struct callgrind_lines *out, char separator, const cost_t *costs);

void lines_function(struct callgrind_lines *out, uint32_t function);
/* These two write nothing if there is no call and no cost. */
void lines_call(struct callgrind_lines *out, struct site site, uint32_t callee, uint64_t count,
                const cost_t *costs);
void lines_self(struct callgrind_lines *out, struct site site, const cost_t *costs);

/* These two continue one of algprof's records, where a negative cost is written as 0. */
void lines_field(struct callgrind_lines *out, const char *text);
void lines_end_record(struct callgrind_lines *out, uint64_t number, const cost_t *costs);

#endif
