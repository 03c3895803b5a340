/* SPDX-License-Identifier: MIT */
/* The job's end of a ring: see wire.h. One thread uses a channel, and nothing here waits. */
#ifndef ALGPROF_CLIENT_NATIVE_CHANNEL_H
#define ALGPROF_CLIENT_NATIVE_CHANNEL_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/types.h>
#include <sys/un.h>

#include "client/native/wire.h"

/* What the environment or struct wire_discovery says. */
struct algprof_sidecar {
    unsigned features;
    uint64_t most_overhead;
    struct sockaddr_un address;
    struct wire_discovery *discovery; /* or NULL */
    char loss_file[PATH_MAX];         /* or empty */
};

/* The positions are copies, since memory that others can write must not control the job. */
struct algprof_channel {
    struct wire_ring *ring; /* NULL while it is closed */
    uint64_t published;
    uint64_t written;
    uint64_t limit; /* records may be written up to here without asking */
};

/* False outside a native run. */
bool algprof_sidecar_find(struct algprof_sidecar *sidecar);
/* Marks the run as incomplete. Keeps errno. */
void algprof_sidecar_report_loss(const struct algprof_sidecar *sidecar);

/* Makes a ring and hands it over. 0 or an errno. */
int algprof_channel_open(struct algprof_channel *channel, const struct algprof_sidecar *sidecar,
                         pid_t parent, uint64_t forked_at);
void algprof_channel_close(struct algprof_channel *channel);

/* Whether a record of this size fits, and leaves `spare` words. Pads the ring's end if need be. */
bool algprof_channel_make_room(struct algprof_channel *channel, size_t words, size_t spare);

/* Where the next record's heading goes. There must be room for it. */
static inline uint64_t *algprof_channel_next(const struct algprof_channel *channel)
{
    return &channel->ring->words[channel->written % WIRE_RING_WORDS];
}

/* Ends the record, whose other words are in place. */
static inline void algprof_channel_append(struct algprof_channel *channel,
                                          struct wire_heading heading)
{
    memcpy(algprof_channel_next(channel), &heading, sizeof heading);
    channel->written += heading.words;
    atomic_store_explicit(&channel->ring->written, channel->written, memory_order_release);
}

static inline void algprof_channel_publish(struct algprof_channel *channel)
{
    channel->published = channel->written;
    atomic_store_explicit(&channel->ring->published, channel->written, memory_order_release);
}

#endif
