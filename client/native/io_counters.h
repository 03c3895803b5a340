/* SPDX-License-Identifier: MIT */
/* The kernel's count of one thread's reads and writes, whatever library makes them. */
#ifndef ALGPROF_CLIENT_NATIVE_IO_COUNTERS_H
#define ALGPROF_CLIENT_NATIVE_IO_COUNTERS_H

#include <stdbool.h>

#include "client/native/wire.h"

struct algprof_io_counters {
    int fd; /* or -1, if the job has none to spare */
    uint64_t own_reads;
    uint64_t own_bytes;
    struct wire_io last;
};

/* Takes a first reading. False if the kernel keeps no such count. */
bool algprof_io_counters_open(struct algprof_io_counters *counters);
void algprof_io_counters_close(struct algprof_io_counters *counters);

/* Renews `last` if it can, and says whether that changed. Keeps errno. */
bool algprof_io_counters_read(struct algprof_io_counters *counters);

#endif
