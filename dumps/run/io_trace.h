/* SPDX-License-Identifier: MIT */
/* Reads a process's I/O trace, one operation at a time. */
#ifndef ALGPROF_DUMPS_RUN_IO_TRACE_H
#define ALGPROF_DUMPS_RUN_IO_TRACE_H

#include "dumps/model/profile.h"
#include "dumps/parse/source.h"

struct io_operation {
    enum io_direction direction;
    uint32_t file;      /* a name of the profile */
    uint32_t component; /* the profile's number */
    uint64_t offset;
    uint64_t length;
    uint64_t start; /* nanoseconds since 1970 */
    uint64_t duration;
    uint64_t thread;
    uint64_t event; /* or 0 */
};

typedef void io_visitor(const struct io_operation *operation, void *context);

/* Adds only names and components to the profile. */
bool io_trace_read(struct profile *profile, const struct io_trace *trace, io_visitor *visit,
                   void *context, struct read_error *error);

#endif
