/* SPDX-License-Identifier: MIT */
/* A hash index over an array that its user keeps. All zero is an empty index. */
#ifndef ALGPROF_BASE_SLOTS_H
#define ALGPROF_BASE_SLOTS_H

#include <stddef.h>
#include <stdint.h>

#define NOT_FOUND UINT32_MAX

struct slot {
    uint32_t hash;
    uint32_t item; /* its index plus one, or 0 in a free slot */
};

struct slots {
    struct slot *slots;
    size_t capacity; /* a power of two */
};

/* The next item that has this hash, or NOT_FOUND. `probes` starts at 0. */
static inline uint32_t slots_next(const struct slots *index, uint32_t hash, size_t *probes)
{
    while (index->capacity > 0) {
        struct slot slot = index->slots[(hash + (*probes)++) & (index->capacity - 1)];
        if (slot.item == 0)
            break;
        if (slot.hash == hash)
            return slot.item - 1;
    }
    return NOT_FOUND;
}

/* Items are added in order, from 0. */
void slots_add(struct slots *index, uint32_t hash, size_t item);
void slots_release(struct slots *index);

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93U;
    return hash ^ (hash >> 32);
}

static inline uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = hash_mix(hash, (unsigned char)bytes[i]);
    return hash;
}

#endif
