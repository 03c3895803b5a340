/* SPDX-License-Identifier: MIT */
/*
 * A whole profile in little space. SQL's rows would be many times as large and as slow for costs by
 * line and by thread, so a trial is loaded from this, and its rows are there for users' queries.
 *
 * It has named parts, each compressed by zlib, so that a reader takes only those that it needs. In
 * a part, a number is LEB128, a cost is that of its zigzag form, and a text ends with a zero byte.
 *
 *     names        the texts that the others refer to by number
 *     model        metrics, components, functions, processes and the rest: see write_model()
 *     ranks        each process that has an MPI rank, and that rank
 *     elapsed      each process that ran natively, when it began, and how long it ran
 *     event-ids    each event that has an id: its process, its number and that id
 *     sites        the sites of sites.h, each a file, a line and an inlined call
 *     patterns     the sizes and strides of each file's I/O
 *     path         the frames, the call paths and their self costs: see write_paths()
 *     a dimension  its entries, each a key, a count, and the self and inclusive costs
 *
 * Parts whose names start with "cache" are those of store_cache.c, and are not read here.
 *
 * A part that is absent is empty. Any other change needs a new version of the schema.
 */
#ifndef ALGPROF_HISTORY_STORE_SNAPSHOT_H
#define ALGPROF_HISTORY_STORE_SNAPSHOT_H

#include "dumps/model/profile.h"

#define SNAPSHOT_NAMES "names"
#define SNAPSHOT_MODEL "model"
#define SNAPSHOT_RANKS "ranks"
#define SNAPSHOT_ELAPSED "elapsed"
#define SNAPSHOT_EVENT_IDS "event-ids"
#define SNAPSHOT_SITES "sites"
#define SNAPSHOT_PATTERNS "patterns"

struct snapshot_part {
    const char *name;
    unsigned char *data;
    size_t size;
    size_t plain_size;
};

/* Owns its parts' data. */
struct snapshot {
    struct snapshot_part parts[DIMENSION_COUNT + 7];
    size_t count;
};

/* The profile must pool no components. Only the names that something refers to are written. */
void snapshot_write(struct snapshot *snapshot, const struct profile *profile);
/* Without data: the parts that a profile of this scope needs. */
struct snapshot snapshot_wanted(const struct profile *profile);
/* Adds to the profile, under its scope. Returns NULL, or what is wrong. */
const char *snapshot_read(const struct snapshot *snapshot, struct profile *profile);
void snapshot_release(struct snapshot *snapshot);

/* For each of the profile's functions, whether a table of costs refers to it. The others are only
 * frames of paths, and so are stored only with those. The caller frees the array. */
bool *snapshot_functions_in_tables(const struct profile *profile);

/* What a number in a key stands for, and so how it changes on its way into another profile. */
enum reference {
    REFERS_TO_NOTHING,
    REFERS_TO_NAME,
    REFERS_TO_COMPONENT,
    REFERS_TO_FUNCTION,
    REFERS_TO_INLINING,
    REFERS_TO_SITE,
    REFERS_TO_PROCESS,
    REFERS_TO_DUMP,
    REFERS_TO_FRAME,
    REFERS_TO_PATH,
    REFERENCE_COUNT
};

struct snapshot_layout {
    const char *part;
    enum reference subject;
    enum reference detail[2]; /* as pair_of() takes them */
    bool is_never_pooled;
};

extern const struct snapshot_layout snapshot_layouts[DIMENSION_COUNT];

#endif
