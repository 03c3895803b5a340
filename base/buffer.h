/* SPDX-License-Identifier: MIT */
/* Bytes that grow at their end. All zero is empty, and the owner frees `bytes`. */
#ifndef ALGPROF_BASE_BUFFER_H
#define ALGPROF_BASE_BUFFER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct buffer {
    unsigned char *bytes;
    size_t size;
    size_t capacity;
};

/* One byte stays spare, so that even room for none means that `bytes` is not NULL. */
static inline bool buffer_has_room(const struct buffer *buffer, size_t more)
{
    return more < buffer->capacity - buffer->size;
}

/* Makes room for `more` bytes, and returns where they go. Without memory it ends the program. */
void *buffer_reserve(struct buffer *buffer, size_t more) __attribute__((returns_nonnull));

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    if (!buffer_has_room(buffer, size))
        buffer_reserve(buffer, size);
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

/* The same, but without memory it returns false, and changes nothing. */
bool buffer_try_add(struct buffer *buffer, const void *bytes, size_t size);

/* Seven bits in each byte, the lowest first. The top bit says that more bytes follow. */
void buffer_add_varint(struct buffer *buffer, uint64_t number);

#endif
