/* SPDX-License-Identifier: MIT */
#include "sidecar/costs/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    CHUNK_SIZE = 64 * 1024,
    DIGIT_BITS = 7,
    MORE_DIGITS = 1 << DIGIT_BITS,
    LONGEST_NUMBER = 10,
};

/* Holds whole numbers and texts. */
struct spool_chunk {
    uint64_t offset;
    size_t size;
};

void spool_file_open(struct spool_file *file, const char *directory)
{
    char *path = path_join(directory, "spool-XXXXXX");
    *file = (struct spool_file){.descriptor = mkostemp(path, O_CLOEXEC)};
    file->is_full = file->descriptor < 0;
    if (file->descriptor >= 0)
        unlink(path);
    free(path);
}

void spool_file_close(struct spool_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
}

static void move_to_file(struct spool *spool)
{
    struct spool_file *file = spool->file;
    file->is_full = pwrite(file->descriptor, spool->tail.bytes, spool->tail.size,
                           (off_t)file->size) != (ssize_t)spool->tail.size;
    if (file->is_full)
        return;
    APPEND(spool->chunks, spool->chunk_count, (struct spool_chunk){file->size, spool->tail.size});
    file->size += spool->tail.size;
    spool->tail.size = 0;
}

static void make_room(struct spool *spool, size_t size)
{
    if (spool->tail.size >= CHUNK_SIZE && !spool->file->is_full)
        move_to_file(spool);
    buffer_reserve(&spool->tail, size);
}

/* Returns where the bytes go. */
static inline unsigned char *reserve(struct spool *spool, size_t size)
{
    if (!buffer_has_room(&spool->tail, size))
        make_room(spool, size);
    return spool->tail.bytes + spool->tail.size;
}

static unsigned char *put_number(unsigned char *out, uint64_t number)
{
    for (; number >= MORE_DIGITS; number >>= DIGIT_BITS)
        *out++ = (unsigned char)(number | MORE_DIGITS);
    *out++ = (unsigned char)number;
    return out;
}

void spool_add_number(struct spool *spool, uint64_t number)
{
    unsigned char *out = put_number(reserve(spool, LONGEST_NUMBER), number);
    spool->tail.size = (size_t)(out - spool->tail.bytes);
}

/* A bit for each that is not 0, and then those. */
void spool_add_sparse(struct spool *spool, const int64_t *numbers, size_t count)
{
    uint64_t present = 0;
    for (size_t i = 0; i < count; i++)
        present |= (uint64_t)(numbers[i] != 0) << i;
    unsigned char *out = put_number(reserve(spool, (count + 1) * LONGEST_NUMBER), present);
    for (; present != 0; present &= present - 1)
        out = put_number(out, (uint64_t)numbers[__builtin_ctzll(present)]);
    spool->tail.size = (size_t)(out - spool->tail.bytes);
}

void spool_add_text(struct spool *spool, const char *text)
{
    size_t size = strlen(text) + 1;
    memcpy(reserve(spool, size), text, size);
    spool->tail.size += size;
}

void spool_release(struct spool *spool)
{
    free(spool->chunks);
    free(spool->tail.bytes);
    *spool = (struct spool){.file = spool->file};
}

static bool has_more(struct spool_reader *reader)
{
    const struct spool *spool = reader->spool;
    if (reader->at != reader->end)
        return true;
    if (reader->error != 0 || reader->next_chunk > spool->chunk_count)
        return false;
    if (reader->next_chunk++ == spool->chunk_count) {
        if (spool->tail.size == 0)
            return false;
        reader->at = spool->tail.bytes;
        reader->end = spool->tail.bytes + spool->tail.size;
        return true;
    }

    struct spool_chunk chunk = spool->chunks[reader->next_chunk - 1];
    reader->buffer = memory_resize(reader->buffer, chunk.size, 1);
    ssize_t size = pread(spool->file->descriptor, reader->buffer, chunk.size, (off_t)chunk.offset);
    if (size != (ssize_t)chunk.size)
        reader->error = size < 0 ? errno : EIO;
    reader->at = reader->buffer;
    reader->end = reader->buffer + (reader->error == 0 ? chunk.size : 0);
    return reader->error == 0;
}

uint64_t spool_number(struct spool_reader *reader)
{
    if (reader->at == reader->end && !has_more(reader))
        return 0;
    uint64_t number = 0;
    unsigned shift = 0;
    for (; *reader->at >= MORE_DIGITS; shift += DIGIT_BITS)
        number |= (uint64_t)(*reader->at++ % MORE_DIGITS) << shift;
    return number | (uint64_t)*reader->at++ << shift;
}

void spool_sparse(struct spool_reader *reader, int64_t *numbers, size_t count)
{
    memset(numbers, 0, count * sizeof *numbers);
    for (uint64_t present = spool_number(reader); present != 0; present &= present - 1)
        numbers[__builtin_ctzll(present)] = (int64_t)spool_number(reader);
}

const char *spool_text(struct spool_reader *reader)
{
    if (!has_more(reader))
        return "";
    const char *text = (const char *)reader->at;
    reader->at += strlen(text) + 1;
    return text;
}

void spool_reader_release(struct spool_reader *reader)
{
    free(reader->buffer);
}
