/* SPDX-License-Identifier: MIT */
/*
 * Numbers and texts that are kept until the job has ended, and then read once in order. What
 * outgrows a small buffer goes to an unlinked file, or stays in memory if that cannot be written.
 */
#ifndef ALGPROF_SIDECAR_COSTS_SPOOL_H
#define ALGPROF_SIDECAR_COSTS_SPOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

/* Shared by any number of spools. */
struct spool_file {
    int descriptor; /* negative if there is none */
    uint64_t size;
    bool is_full;
};

/* Starts as all zero but for the file. */
struct spool {
    struct spool_file *file;
    struct spool_chunk *chunks;
    size_t chunk_count;
    struct buffer tail; /* what follows the chunks */
};

void spool_file_open(struct spool_file *file, const char *directory);
void spool_file_close(struct spool_file *file);

void spool_add_number(struct spool *spool, uint64_t number);
/* Of at most 64 numbers, many of which are 0. */
void spool_add_sparse(struct spool *spool, const int64_t *numbers, size_t count);
void spool_add_text(struct spool *spool, const char *text);
void spool_release(struct spool *spool);

/* Starts as all zero but for the spool. After the end, or a failure, it gives 0 and "". */
struct spool_reader {
    const struct spool *spool;
    size_t next_chunk;
    unsigned char *buffer;
    const unsigned char *at;
    const unsigned char *end;
    int error;
};

uint64_t spool_number(struct spool_reader *reader);
void spool_sparse(struct spool_reader *reader, int64_t *numbers, size_t count);
/* Valid until the next thing is read. */
const char *spool_text(struct spool_reader *reader);
void spool_reader_release(struct spool_reader *reader);

#endif
