/* SPDX-License-Identifier: MIT */
/* The mirror of snapshot_write.c. Anyone may have changed the database, so it trusts nothing. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/text.h"
#include "dumps/format.h"
#include "dumps/model/heap.h"
#include "dumps/model/paths.h"
#include "dumps/model/sites.h"
#include "dumps/run/io_journal.h"
#include "history/store/snapshot.h"

#define DAMAGED "it is damaged"

enum {
    BEST_COMPRESSION_RATIO = 1032 /* that deflate can reach */
};

/* The profile's number for each of the snapshot's. */
struct renumbering {
    uint32_t *numbers;
    size_t count;
};

struct reader {
    const struct snapshot *snapshot;
    struct profile *profile;
    const char *fault; /* once set, every number is 0 and every text empty */
    unsigned char *bytes;
    size_t size;
    size_t offset;
    struct renumbering metrics;         /* NOT_FOUND for those that the scope leaves out */
    size_t peak_metric;                 /* of the snapshot's, or 0 */
    cost_t growth[HEAP_GROWTH_METRICS]; /* of the costs that were read last */
    size_t first_io_metric;             /* of the snapshot's */
    struct renumbering references[REFERENCE_COUNT];
};

static void require(struct reader *reader, bool holds)
{
    if (!holds && reader->fault == NULL)
        reader->fault = DAMAGED;
}

static bool open_part(struct reader *reader, const char *name)
{
    require(reader, reader->offset == reader->size);
    for (size_t i = 0; reader->fault == NULL && i < reader->snapshot->count; i++) {
        const struct snapshot_part *part = &reader->snapshot->parts[i];
        if (part->data == NULL || !text_equal(part->name, name))
            continue;
        uLongf size =
            part->plain_size / BEST_COMPRESSION_RATIO <= part->size ? part->plain_size : 0;
        reader->bytes = memory_resize(reader->bytes, size + 1, 1);
        require(reader, uncompress(reader->bytes, &size, part->data, part->size) == Z_OK);
        reader->size = size;
        reader->offset = 0;
        return reader->fault == NULL;
    }
    return false;
}

static uint64_t get_number(struct reader *reader)
{
    uint64_t number = 0;
    for (unsigned shift = 0; reader->fault == NULL && reader->offset < reader->size && shift < 64;
         shift += 7) {
        unsigned char byte = reader->bytes[reader->offset++];
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    require(reader, false);
    return 0;
}

static int64_t get_signed(struct reader *reader)
{
    uint64_t zigzag = get_number(reader);
    return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

/* Counts down the items of a list. */
static bool has_more(const struct reader *reader, uint64_t *left)
{
    return reader->fault == NULL && (*left)-- > 0;
}

/* Which kinds of metric are not zero. */
enum {
    HAS_IO = 1,
    HAS_OTHER = 2,
};

/* Into the places that the profile has for these metrics. */
static unsigned get_costs(struct reader *reader, cost_t *costs)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < reader->metrics.count; i++) {
        cost_t cost = get_signed(reader);
        if (reader->metrics.numbers[i] != NOT_FOUND)
            costs[reader->metrics.numbers[i]] = cost;
        if (reader->peak_metric != 0 && i - reader->peak_metric < HEAP_GROWTH_METRICS)
            reader->growth[i - reader->peak_metric] = cost;
        if (cost != 0)
            kinds |= i < reader->first_io_metric ? HAS_OTHER : HAS_IO;
    }
    return kinds;
}

static double get_real(struct reader *reader)
{
    uint64_t bits = get_number(reader);
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static const char *get_text(struct reader *reader)
{
    const char *text = (const char *)reader->bytes + reader->offset;
    const char *end = memchr(text, '\0', reader->size - reader->offset);
    require(reader, end != NULL);
    if (reader->fault != NULL)
        return "";
    reader->offset += (size_t)(end - text) + 1;
    return text;
}

static uint32_t renumber(struct reader *reader, enum reference kind, uint64_t number)
{
    const struct renumbering *known = &reader->references[kind];
    if (kind == REFERS_TO_NOTHING)
        return (uint32_t)number;
    require(reader, number < known->count);
    return reader->fault == NULL ? known->numbers[number] : 0;
}

static uint32_t get_reference(struct reader *reader, enum reference kind)
{
    return renumber(reader, kind, get_number(reader));
}

static uint32_t get_function(struct reader *reader)
{
    uint32_t object = get_reference(reader, REFERS_TO_NAME);
    uint32_t file = get_reference(reader, REFERS_TO_NAME);
    uint32_t name = get_reference(reader, REFERS_TO_NAME);
    return profile_add_function(reader->profile, object, file, name);
}

static void append(struct renumbering *known, uint32_t number)
{
    APPEND(known->numbers, known->count, number);
}

static void read_names(struct reader *reader)
{
    for (uint64_t left = get_number(reader); has_more(reader, &left);)
        append(&reader->references[REFERS_TO_NAME],
               names_add(&reader->profile->names, get_text(reader)));
}

static uint32_t place_metric(struct reader *reader, const char *name)
{
    struct profile *profile = reader->profile;
    /* These are gathered apart, as they are from dumps. */
    size_t growth = names_find(&profile->metrics, FORMAT_ALLOC_BYTES) != NOT_FOUND
                        ? heap_growth_named(name)
                        : HEAP_GROWTH_METRICS;
    if (growth == HEAP_PEAK)
        reader->peak_metric = reader->metrics.count;
    if (profile->scope.io == IO_ALONE || growth < HEAP_GROWTH_METRICS)
        return NOT_FOUND;
    bool is_closed = profile->io.metric_count > 0;
    uint32_t metric =
        is_closed ? names_find(&profile->metrics, name) : profile_add_metric(profile, name);
    if (metric == NOT_FOUND && reader->fault == NULL)
        reader->fault = is_closed ? "it has a metric that an earlier path with I/O lacks"
                                  : "with it there are too many metrics";
    return metric;
}

/* Those of I/O have no names here, but the order of enum io_metric. */
static void read_metrics(struct reader *reader)
{
    struct profile *profile = reader->profile;
    for (uint64_t left = get_number(reader); has_more(reader, &left);)
        append(&reader->metrics, place_metric(reader, get_text(reader)));
    reader->first_io_metric = reader->metrics.count;

    uint64_t io_count = get_number(reader);
    require(reader, io_count <= IO_METRICS);
    profile->io.is_recorded |= io_count > 0;
    if (profile->io.metric_count == 0)
        io_add_metrics(profile);
    uint32_t first = (uint32_t)profile_first_io_metric(profile);
    for (uint32_t i = 0; reader->fault == NULL && i < io_count; i++)
        append(&reader->metrics, i < profile->io.metric_count ? first + i : NOT_FOUND);

    cost_t totals[PROFILE_MAX_METRICS] = {0};
    get_costs(reader, totals);
    if (!costs_add(profile->totals, totals, profile->metrics.count))
        reader->fault = "the sum of the costs does not fit in 63 bits";
}

static void read_code(struct reader *reader)
{
    struct profile *profile = reader->profile;
    for (uint64_t left = get_number(reader); has_more(reader, &left);) {
        const char *name = get_text(reader);
        append(&reader->references[REFERS_TO_COMPONENT],
               profile_add_component(profile, name, get_text(reader)));
    }
    for (uint64_t left = get_number(reader); has_more(reader, &left);)
        append(&reader->references[REFERS_TO_FUNCTION], get_function(reader));
    append(&reader->references[REFERS_TO_INLINING], INLINING_NONE);
    for (uint64_t left = get_number(reader); has_more(reader, &left);) {
        struct inlining inlining = {.parent = get_reference(reader, REFERS_TO_INLINING)};
        inlining.function = get_reference(reader, REFERS_TO_NAME);
        inlining.file = get_reference(reader, REFERS_TO_NAME);
        inlining.line = (uint32_t)get_number(reader);
        uint32_t number = inlining_add(profile, inlining);
        require(reader, number != NOT_FOUND);
        append(&reader->references[REFERS_TO_INLINING], number);
    }
}

static void read_process(struct reader *reader)
{
    struct profile *profile = reader->profile;
    const char *run = get_text(reader);
    const char *host = get_text(reader);
    uint64_t pid = get_number(reader);
    uint32_t id = profile_add_process(profile, run, host, pid, get_number(reader));
    append(&reader->references[REFERS_TO_PROCESS], id);

    struct process *process = &profile->processes[id];
    process->command = names_keep(&profile->names, get_text(reader));
    const char *rank = get_text(reader);
    process->rank = rank[0] != '\0' ? names_keep(&profile->names, rank) : NULL;
    process->parent = get_number(reader);
    process->events = get_number(reader);
    uint64_t state = get_number(reader);
    require(reader, state <= PROCESS_CUT_SHORT);
    process->state = (enum process_state)state;
}

static void read_processes(struct reader *reader)
{
    struct profile *profile = reader->profile;
    for (uint64_t left = get_number(reader); has_more(reader, &left);)
        read_process(reader);
    for (uint64_t left = get_number(reader); has_more(reader, &left);) {
        struct key key = {.subject = get_reference(reader, REFERS_TO_PROCESS)};
        key.detail = get_number(reader);
        table_intern(&profile->timed_threads, key);
    }
    for (uint64_t left = get_number(reader); has_more(reader, &left);) {
        struct dump dump = {.path = get_text(reader)};
        dump.causes = get_text(reader);
        dump.process = get_reference(reader, REFERS_TO_PROCESS);
        dump.part = get_number(reader);
        append(&reader->references[REFERS_TO_DUMP], profile_add_dump(profile, dump));
    }
}

static void read_remarks(struct reader *reader)
{
    struct profile *profile = reader->profile;
    for (uint64_t left = get_number(reader); has_more(reader, &left);) {
        const char *name = get_text(reader);
        struct user_event event = {.count = get_real(reader)};
        event.mean = get_real(reader);
        event.min = get_real(reader);
        event.max = get_real(reader);
        profile_add_user_event(profile, name, event);
    }
    for (uint64_t left = get_number(reader); has_more(reader, &left);) {
        struct key key = {.group = get_reference(reader, REFERS_TO_NAME)};
        key.subject = get_reference(reader, REFERS_TO_NAME);
        table_add(&profile->seen, key, get_number(reader), NULL, NULL);
    }
    for (uint64_t left = get_number(reader); has_more(reader, &left);) {
        const char *key = get_text(reader);
        profile_note_setup(profile, key, get_text(reader));
    }
    for (uint64_t left = get_number(reader); has_more(reader, &left);)
        profile_warn(profile, "%s", get_text(reader));
    profile->is_excerpt |= get_number(reader) != 0;
    profile->incomplete |= get_number(reader) != 0;
    profile->costs_lost |= get_number(reader) != 0;
}

static uint32_t get_group(struct reader *reader, const struct snapshot_layout *layout)
{
    uint64_t stored = get_number(reader);
    if (stored == COMPONENT_POOLED && layout->subject == REFERS_TO_DUMP)
        return COMPONENT_POOLED;
    uint32_t component = renumber(reader, REFERS_TO_COMPONENT, stored);
    return layout->is_never_pooled ? component : profile_group(reader->profile, component);
}

/* I/O may belong to no dump. */
static uint32_t get_subject(struct reader *reader, const struct snapshot_layout *layout)
{
    uint64_t stored = get_number(reader);
    if (stored == NOT_FOUND && layout->subject == REFERS_TO_DUMP)
        return NOT_FOUND;
    return renumber(reader, layout->subject, stored);
}

static void read_costs(struct reader *reader, struct table *costs,
                       const struct snapshot_layout *layout)
{
    cost_t self[PROFILE_MAX_METRICS] = {0};
    cost_t inclusive[PROFILE_MAX_METRICS] = {0};
    for (uint64_t left = get_number(reader); has_more(reader, &left);) {
        struct key key = {.group = get_group(reader, layout)};
        key.subject = get_subject(reader, layout);
        uint32_t first = get_reference(reader, layout->detail[0]);
        /* Such a detail is used whole, as a number in the profile. */
        require(reader, first == 0 || layout->detail[0] != REFERS_TO_NOTHING ||
                            layout->detail[1] == REFERS_TO_NOTHING);
        key.detail = pair_of(first, get_reference(reader, layout->detail[1]));
        uint64_t count = get_number(reader);
        unsigned kinds = get_costs(reader, self);
        struct heap_figures figures;
        memcpy(figures.self, reader->growth, sizeof figures.self);
        kinds |= get_costs(reader, inclusive);
        memcpy(figures.inclusive, reader->growth, sizeof figures.inclusive);
        if (reader->peak_metric != 0 &&
            (layout == &snapshot_layouts[BY_COMPONENT] || layout == &snapshot_layouts[BY_SHARE]))
            heap_add_figures(reader->profile, key, figures);
        bool is_only_io = count == 0 && kinds == HAS_IO;
        if (!is_only_io || reader->profile->io.metric_count > 0)
            table_add(costs, key, count, self, inclusive);
    }
}

static void read_paths(struct reader *reader)
{
    struct profile *profile = reader->profile;
    for (uint64_t left = get_number(reader); has_more(reader, &left);) {
        struct frame frame = {.function = get_function(reader)};
        frame.is_inlined = get_number(reader) != 0;
        frame.call_file = get_reference(reader, REFERS_TO_NAME);
        frame.call_line = (uint32_t)get_number(reader);
        frame.source = get_reference(reader, REFERS_TO_NAME);
        append(&reader->references[REFERS_TO_FRAME], frame_add(profile, frame));
    }
    struct renumbering *paths = &reader->references[REFERS_TO_PATH];
    append(paths, PATH_NONE);
    for (uint64_t left = get_number(reader); has_more(reader, &left);) {
        uint64_t parent = paths->count - get_number(reader);
        struct path path = {.parent = renumber(reader, REFERS_TO_PATH, parent)};
        path.frame = get_reference(reader, REFERS_TO_FRAME);
        append(paths, path_add(profile, path));
    }
    cost_t self[PROFILE_MAX_METRICS] = {0};
    uint64_t number = PATH_NONE;
    for (uint64_t left = get_number(reader); has_more(reader, &left);) {
        struct key key = {.group = get_group(reader, &snapshot_layouts[BY_PATH])};
        number += (uint64_t)get_signed(reader);
        require(reader, number != PATH_NONE);
        key.subject = renumber(reader, REFERS_TO_PATH, number);
        uint64_t calls = get_number(reader);
        get_costs(reader, self);
        table_add(&profile->costs[BY_PATH], key, calls, self, NULL);
    }
}

/* As the model has it, the shares that had I/O but were not collected go last. */
static void order_shares(struct profile *profile)
{
    struct table *shares = &profile->costs[BY_SHARE];
    struct table ordered = {.width = shares->width};
    size_t others = profile_first_io_metric(profile);
    profile->io.added_shares = 0;
    for (size_t i = 0; i < 2 * shares->count; i++) {
        bool is_second_pass = i >= shares->count;
        struct entry *share = table_at(shares, is_second_pass ? i - shares->count : i);
        const cost_t *inclusive = table_inclusive(shares, share);
        bool is_added = share->count == 0 && costs_are_zero(share->self, others) &&
                        costs_are_zero(inclusive, others);
        if (is_added == is_second_pass) {
            table_add(&ordered, share->key, share->count, share->self, inclusive);
            profile->io.added_shares += is_added;
        }
    }
    table_release(shares);
    *shares = ordered;
}

static void read_tally(struct reader *reader, struct io_tally *tally)
{
    for (uint64_t left = get_number(reader); has_more(reader, &left);) {
        struct io_count count = {.value = get_number(reader)};
        count.count = (cost_t)get_number(reader);
        io_tally_add(tally, count);
    }
}

static void read_patterns(struct reader *reader)
{
    for (uint64_t left = get_number(reader); has_more(reader, &left);) {
        struct key key = {.group = get_reference(reader, REFERS_TO_COMPONENT)};
        key.subject = get_reference(reader, REFERS_TO_NAME);
        struct io_pattern *pattern = io_patterns_entry(&reader->profile->io.patterns, key);
        for (size_t direction = 0; direction < IO_DIRECTIONS; direction++) {
            struct io_side side = {.end = get_number(reader)};
            side.slowest_ns = get_number(reader);
            side.slowest_size = get_number(reader);
            for (size_t bin = 0; bin < IO_SIZE_BINS; bin++)
                side.sizes[bin] = (cost_t)get_number(reader);
            io_side_merge(&pattern->sides[direction], &side);
        }
        read_tally(reader, &pattern->sizes);
        read_tally(reader, &pattern->strides);
    }
}

static void read_ranks(struct reader *reader)
{
    while (reader->fault == NULL && reader->offset < reader->size) {
        uint32_t process = get_reference(reader, REFERS_TO_PROCESS);
        uint64_t rank = get_number(reader);
        require(reader, process < reader->profile->process_ids.count && rank <= INT32_MAX);
        if (reader->fault != NULL)
            return;
        reader->profile->processes[process].has_mpi_rank = true;
        reader->profile->processes[process].mpi_rank = (uint32_t)rank;
    }
}

static void read_elapsed(struct reader *reader)
{
    while (reader->fault == NULL && reader->offset < reader->size) {
        uint32_t process = get_reference(reader, REFERS_TO_PROCESS);
        require(reader, process < reader->profile->process_ids.count);
        if (reader->fault != NULL)
            return;
        reader->profile->processes[process].began_ns = get_number(reader);
        reader->profile->processes[process].elapsed_ns = get_number(reader);
    }
}

static void read_event_ids(struct reader *reader)
{
    while (reader->fault == NULL && reader->offset < reader->size) {
        struct key event = {.subject = get_reference(reader, REFERS_TO_PROCESS)};
        event.detail = get_number(reader);
        table_entry(&reader->profile->event_ids, event)->count = get_number(reader);
    }
}

static void read_sites(struct reader *reader)
{
    while (reader->fault == NULL && reader->offset < reader->size) {
        struct site site = {.file = get_reference(reader, REFERS_TO_NAME)};
        site.line = (uint32_t)get_number(reader);
        site.inlining = get_reference(reader, REFERS_TO_INLINING);
        append(&reader->references[REFERS_TO_SITE], site_add(reader->profile, site));
    }
}

struct snapshot snapshot_wanted(const struct profile *profile)
{
    struct snapshot snapshot = {{{.name = SNAPSHOT_NAMES}, {.name = SNAPSHOT_MODEL}}, 2};
    for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
        if (profile_keeps(profile, dimension))
            snapshot.parts[snapshot.count++].name = snapshot_layouts[dimension].part;
    }
    if (profile_keeps(profile, BY_FILE))
        snapshot.parts[snapshot.count++].name = SNAPSHOT_PATTERNS;
    snapshot.parts[snapshot.count++].name = SNAPSHOT_RANKS;
    snapshot.parts[snapshot.count++].name = SNAPSHOT_ELAPSED;
    if (profile_keeps(profile, BY_EVENT))
        snapshot.parts[snapshot.count++].name = SNAPSHOT_EVENT_IDS;
    if (profile_keeps(profile, BY_CALL_SITE))
        snapshot.parts[snapshot.count++].name = SNAPSHOT_SITES;
    return snapshot;
}

const char *snapshot_read(const struct snapshot *snapshot, struct profile *profile)
{
    struct reader reader = {.snapshot = snapshot, .profile = profile};
    if (open_part(&reader, SNAPSHOT_NAMES))
        read_names(&reader);
    require(&reader, open_part(&reader, SNAPSHOT_MODEL));
    read_metrics(&reader);
    read_code(&reader);
    read_processes(&reader);
    read_remarks(&reader);
    if (open_part(&reader, SNAPSHOT_RANKS))
        read_ranks(&reader);
    if (open_part(&reader, SNAPSHOT_ELAPSED))
        read_elapsed(&reader);
    if (profile_keeps(profile, BY_EVENT) && open_part(&reader, SNAPSHOT_EVENT_IDS))
        read_event_ids(&reader);
    if (profile_keeps(profile, BY_CALL_SITE) && open_part(&reader, SNAPSHOT_SITES))
        read_sites(&reader);
    for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
        const struct snapshot_layout *layout = &snapshot_layouts[dimension];
        if (!profile_keeps(profile, dimension) || !open_part(&reader, layout->part))
            continue;
        if (dimension == BY_PATH)
            read_paths(&reader);
        else
            read_costs(&reader, &profile->costs[dimension], layout);
    }
    if (profile_keeps(profile, BY_FILE) && open_part(&reader, SNAPSHOT_PATTERNS))
        read_patterns(&reader);
    require(&reader, reader.offset == reader.size);
    if (profile->io.metric_count > 0)
        order_shares(profile);

    for (size_t i = 0; i < REFERENCE_COUNT; i++)
        free(reader.references[i].numbers);
    free(reader.metrics.numbers);
    free(reader.bytes);
    return reader.fault;
}
