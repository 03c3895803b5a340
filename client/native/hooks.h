/* SPDX-License-Identifier: MIT */
/*
 * The (component, hook) pairs that one thread has reported. Their memory is mapped, since a hook
 * may be called from a signal handler or from inside malloc.
 */
#ifndef ALGPROF_CLIENT_NATIVE_HOOKS_H
#define ALGPROF_CLIENT_NATIVE_HOOKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ALGPROF_RECENT_HOOK_BITS = 8,
    ALGPROF_HOOK_BUCKETS = 4096,
};

/* What runs from one kind of call to the thread's next call. See io_watch.h. */
struct algprof_stretch {
    uint64_t runs;
    uint64_t watched_until; /* the last value of `runs` at which it is watched */
    uint64_t last_reading;  /* the number of the reading after which it last ran */
};

struct algprof_hook {
    uint32_t number; /* its point in the ring */
    bool is_named;   /* the ring has its WIRE_NAME record */
    const char *hook;
    size_t names_size; /* of both, with their NULs */
    struct algprof_hook *next;
    struct algprof_hook *next_in_bucket;

    struct algprof_stretch inside;
    struct algprof_stretch following;

    /* For overhead_limit.h. The times are those since its last review. */
    bool is_untimed;
    bool is_unwatched;
    uint64_t calls;
    uint64_t began;
    uint64_t ran_ns;
    uint64_t timing_ns;
    uint64_t watching_ns;

    uint64_t open_untimed;
    uint64_t untimed_record_end; /* the position after its last WIRE_UNTIMED record */

    char component[]; /* then the hook */
};

/* Starts zeroed. */
struct algprof_hooks {
    struct algprof_hook *first;
    uint32_t count;
    struct algprof_chunk *chunks;
    struct algprof_hook *recent[1 << ALGPROF_RECENT_HOOK_BITS]; /* by the callers' pointers */
    struct algprof_hook *buckets[ALGPROF_HOOK_BUCKETS];
};

/* New or old. NULL without memory, or beyond the limits of a ring. Keeps errno. */
struct algprof_hook *algprof_hooks_find(struct algprof_hooks *hooks, const char *component,
                                        const char *hook);
void algprof_hooks_release(struct algprof_hooks *hooks);

#endif
