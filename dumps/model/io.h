/* SPDX-License-Identifier: MIT */
/* The part of the profile model that only I/O has. docs/io.md has the definitions. */
#ifndef ALGPROF_DUMPS_MODEL_IO_H
#define ALGPROF_DUMPS_MODEL_IO_H

#include "base/names.h"
#include "base/table.h"

/* They follow a profile's other metrics, in this order. */
enum io_metric {
    IO_OPENS,
    IO_READS,
    IO_WRITES,
    IO_BYTES_READ,
    IO_BYTES_WRITTEN,
    IO_READ_NS,
    IO_WRITE_NS,
    IO_META_NS,
    IO_MAIN_METRICS, /* the rest come only with BY_FILE */
    IO_METRICS = IO_MAIN_METRICS + 14
};

extern const char *const io_metric_names[IO_METRICS];
/* IO_METRICS if there is none of this name, which may be NULL. */
size_t io_metric_named(const char *name);

/* Which of them a profile has, if I/O was recorded. */
enum io_wish {
    IO_UNASKED, /* none, or all if it keeps BY_FILE */
    IO_BESIDE,  /* at least the main ones. Functions, lines and intervals have 0 of each */
    IO_ALONE,   /* all and no other, even if none was recorded */
};

enum io_direction {
    IO_READ,
    IO_WRITE,
    IO_DIRECTIONS
};

enum {
    IO_SIZE_BINS = 10,
    IO_COMMONEST_SHOWN = 4,
};

/* Each bin's greatest size, as a word for tables. */
extern const char *const io_bin_names[IO_SIZE_BINS];
extern const uint64_t io_bin_edges[IO_SIZE_BINS - 1];

/* How often values came, the commonest first. */
struct io_tally {
    struct io_count {
        uint64_t value;
        cost_t count;
    } * items;
    size_t count;
};

/* What a file's record has beside its metrics. All zero is empty. */
struct io_pattern {
    struct io_side {
        uint64_t end; /* of the furthest access */
        uint64_t slowest_ns;
        uint64_t slowest_size;
        cost_t sizes[IO_SIZE_BINS];
    } sides[IO_DIRECTIONS];
    struct io_tally sizes;
    struct io_tally strides;
};

void io_tally_add(struct io_tally *tally, struct io_count count);
void io_side_merge(struct io_side *sum, const struct io_side *side);
void io_pattern_merge(struct io_pattern *sum, const struct io_pattern *pattern);

/* Patterns by key. All zero is empty. */
struct io_patterns {
    struct table keys;
    struct io_pattern *items;
};

/* It starts empty, and is valid until the next is added. */
struct io_pattern *io_patterns_entry(struct io_patterns *patterns, struct key key);
/* An empty one if there is none. */
const struct io_pattern *io_patterns_find(const struct io_patterns *patterns, struct key key);
void io_patterns_release(struct io_patterns *patterns);

/* Adds a file's name. An older release left the secrets of a URL in it. */
uint32_t io_add_path(struct names *names, const char *path);

/* A process's trace, which is too large to load. See io_trace.h. */
struct io_trace {
    const char *path;
    uint32_t process;
    bool counts_unsure;
};

struct profile_io {
    bool is_recorded;
    size_t metric_count;         /* how many of the profile's metrics, the last, are of I/O */
    size_t added_shares;         /* so many of BY_SHARE, the last, had I/O but were not collected */
    struct io_patterns patterns; /* by the keys of BY_FILE */
    struct io_trace *traces;
    size_t trace_count;
};

#endif
