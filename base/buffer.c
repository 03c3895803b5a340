/* SPDX-License-Identifier: MIT */
#include "base/buffer.h"

#include <stdlib.h>

#include "base/memory.h"

static bool make_room(struct buffer *buffer, size_t more)
{
    if (buffer_has_room(buffer, more))
        return true;
    /* Pages beyond the size are never touched. */
    size_t capacity = 2 * (buffer->size + more) + 1;
    unsigned char *larger = realloc(buffer->bytes, capacity);
    if (larger != NULL)
        *buffer = (struct buffer){larger, buffer->size, capacity};
    return larger != NULL;
}

void *buffer_reserve(struct buffer *buffer, size_t more)
{
    if (!make_room(buffer, more))
        memory_exhausted();
    return buffer->bytes + buffer->size;
}

bool buffer_try_add(struct buffer *buffer, const void *bytes, size_t size)
{
    bool has_room = make_room(buffer, size);
    if (has_room)
        buffer_add(buffer, bytes, size);
    return has_room;
}

void buffer_add_varint(struct buffer *buffer, uint64_t number)
{
    unsigned char bytes[10];
    size_t size = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[size++] = (unsigned char)(number | 0x80);
    bytes[size++] = (unsigned char)number;
    buffer_add(buffer, bytes, size);
}
