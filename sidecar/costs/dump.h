/* SPDX-License-Identifier: MIT */
/* A native dump in callgrind's format, whose call graph is that of the components. */
#ifndef ALGPROF_SIDECAR_COSTS_DUMP_H
#define ALGPROF_SIDECAR_COSTS_DUMP_H

#include <stdio.h>

#include "sidecar/costs/process_costs.h"

/* What the dumps of one image share. */
struct dump_source {
    const struct process_costs *process_costs;
    unsigned metrics;     /* a bit for each column */
    const char *identity; /* the fields RUN HOST PID IMAGE */
    const char *command;
    int pid;
};

/* A SPOOL_DUMP, read back. */
struct spooled_dump {
    char *causes;
    uint64_t batch;
    bool is_cut_short;
    struct table entries;
};

void dump_read(struct spool_reader *reader, struct spooled_dump *dump);
void dump_release(struct spooled_dump *dump);
void dump_write(const struct dump_source *source, const struct spooled_dump *dump, uint64_t part,
                FILE *stream);

/* Writes the separator and the number so that they stop at `end`, and returns their start. A run
 * can have millions of numbers, for which printf() is too slow. */
static inline char *dump_format_number(char *end, char separator, uint64_t number)
{
    do {
        *--end = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    *--end = separator;
    return end;
}

/* Each of these puts the separator before every item. `metrics` has a bit for each that it puts. */
void dump_put_costs(FILE *stream, char separator, unsigned metrics, const cost_t *costs);
void dump_put_metrics(FILE *stream, char separator, unsigned metrics);
/* A tab, and a field of a record. */
void dump_put_field(FILE *stream, const char *text);

#endif
