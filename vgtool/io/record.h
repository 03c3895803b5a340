/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one component did to one file. It has a fixed size, and a zeroed Record is empty. */
#ifndef ALGPROF_VGTOOL_IO_RECORD_H
#define ALGPROF_VGTOOL_IO_RECORD_H

#include "vgtool/io/operation.h"

#include "pub_tool_basics.h"

#define RECORD_SIZE_BINS 10
#define COMMONEST_KEPT 12

/* The counts are exact while every distinct value has a place, and lower bounds after that. */
typedef struct {
    ULong value;
    ULong count;
    ULong inherited; /* from the value that it displaced */
} Commonest[COMMONEST_KEPT];

typedef struct {
    IoCosts costs;
    struct {
        ULong end; /* of the furthest access */
        ULong slowest_duration, slowest_size;
        ULong sizes[RECORD_SIZE_BINS];
    } by_direction[IO_DIRECTIONS];
    Commonest sizes, strides;
} Record;

void record_add(Record *record, const Operation *operation);
/* As fields of one of the journal's records. */
void record_write(const Record *record, Text *text);

#endif
