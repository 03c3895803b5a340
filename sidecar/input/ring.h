/* SPDX-License-Identifier: MIT */
/*
 * The sidecar's end of one thread's ring. The job can write anywhere in it at any time, so records
 * are copied out first, and checked there. They wait in the copy until their time comes.
 */
#ifndef ALGPROF_SIDECAR_INPUT_RING_H
#define ALGPROF_SIDECAR_INPUT_RING_H

#include <sys/types.h>

#include "base/buffer.h"
#include "client/native/wire.h"
#include "sidecar/input/metrics.h"

struct ring_point {
    char *component; /* NULL unless it is defined */
    char *hook;
    bool affects_others; /* for the ring's owner: it may open or close other threads' windows */
};

struct ring_record {
    enum wire_kind kind;
    unsigned fields;
    uint32_t subject;
    uint64_t id;
    cost_t instructions;
    struct counters counters;
    cost_t queued;
    const void *rest; /* what its kind adds; valid until the ring is next drained */
};

struct ring {
    struct wire_ring *shared; /* NULL once it is closed */
    uint32_t parent;
    uint32_t thread;
    uint64_t image;
    uint64_t forked_at;
    uint64_t taken;

    struct buffer copy;
    size_t first; /* the offset in it of the next record */
    struct ring_point *points;
    size_t point_count;
    /* Unless NULL, it is called for each new point as soon as that is drained. */
    void (*on_point)(void *owner, struct ring *ring, uint32_t point);
    void *owner;

    /* Of all that was drained. */
    uint64_t last_time;
    uint64_t dropped;
    bool has_stopped;
    bool is_damaged;
};

/* False if this is no ring of our version. Leaves the descriptor open. */
bool ring_open(struct ring *ring, int descriptor);
/* The same for a System V segment that `maker` made, which goes once nobody has it mapped. */
bool ring_attach(struct ring *ring, int segment, pid_t maker);
/* Returns how many words it took, which is none while too many are waiting. */
size_t ring_drain(struct ring *ring);
/* Once its thread has gone: drains all that is left. */
void ring_close(struct ring *ring);
void ring_release(struct ring *ring);

void ring_pin(struct ring *ring, uint32_t point, bool is_pinned);

static inline const uint64_t *ring_next_words(const struct ring *ring)
{
    return (const void *)(ring->copy.bytes + ring->first);
}

/* That of the next record: 0 if it follows the last at once, and NEVER if there is none. */
static inline uint64_t ring_next_time(const struct ring *ring)
{
    if (ring->first == ring->copy.size)
        return NEVER;
    union {
        uint64_t word;
        struct wire_heading heading;
    } first = {ring_next_words(ring)[0]};
    return (first.heading.fields & WIRE_HAS_TIME) != 0 ? ring_next_words(ring)[1] : 0;
}

/* There must be a next record. */
void ring_peek(const struct ring *ring, struct ring_record *record);
void ring_take(struct ring *ring, struct ring_record *record);

#endif
