/* SPDX-License-Identifier: MIT */
/* The kernel's count of one thread's reads and writes, whatever library makes them. */
#ifndef ALGPROF_CLIENT_NATIVE_IO_COUNTERS_H
#define ALGPROF_CLIENT_NATIVE_IO_COUNTERS_H

#include <stdbool.h>

#include "client/native/wire.h"

struct algprof_io_counters {
    bool may_keep; /* a descriptor, as only a few threads do */
    int fd;        /* or -1 */
    uint64_t own_reads;
    uint64_t own_bytes;
    struct wire_io last;
    uint64_t queued_ns;
};

/* Takes a first reading. False if the kernel keeps no such count. */
bool algprof_io_counters_open(struct algprof_io_counters *counters);
void algprof_io_counters_close(struct algprof_io_counters *counters);

/* Renews `last` if it can, and says whether that changed. Keeps errno. */
bool algprof_io_counters_read(struct algprof_io_counters *counters);

/* How long the thread has waited for a core, or NULL. It is here because it takes a read, which
 * must not count as the job's. The counters need not be open. Keeps errno. */
const uint64_t *algprof_io_counters_read_queued(struct algprof_io_counters *counters);

#endif
