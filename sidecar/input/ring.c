/* SPDX-License-Identifier: MIT */
#include "sidecar/input/ring.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "base/memory.h"

/* No real counter gets so far, and sums of lesser ones fit. */
#define COUNTER_LIMIT (UINT64_C(1) << 54)

enum {
    WORD = sizeof(uint64_t),
    MOST_WAITING_WORDS = 8 * WIRE_RING_WORDS,
    IO_WORDS = sizeof(struct wire_io) / WORD,
    COUNTER_FIELDS = WIRE_HAS_CPU | WIRE_HAS_INSTRUCTIONS | WIRE_HAS_IO | WIRE_HAS_QUEUED,
    ALL_FIELDS = WIRE_HAS_TIME | WIRE_HAS_ID | WIRE_HAS_BLOCKED | COUNTER_FIELDS,
};

static bool use_mapping(struct ring *ring, struct wire_ring *shared)
{
    if (shared == MAP_FAILED)
        return false;
    if (shared->magic != WIRE_MAGIC) {
        munmap(shared, sizeof *shared);
        return false;
    }
    *ring = (struct ring){.shared = shared,
                          .parent = shared->parent,
                          .thread = shared->thread,
                          .image = shared->image,
                          .forked_at = shared->forked_at};
    return true;
}

bool ring_open(struct ring *ring, int descriptor)
{
    const size_t size = sizeof *ring->shared;
    /* Memory that can shrink would let the job end us with SIGBUS. */
    int seals = fcntl(descriptor, F_GET_SEALS);
    struct stat status;
    return seals >= 0 && (seals & F_SEAL_SHRINK) != 0 && fstat(descriptor, &status) == 0 &&
           status.st_size >= (off_t)size &&
           use_mapping(ring, mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0));
}

bool ring_attach(struct ring *ring, int segment, pid_t maker)
{
    struct shmid_ds status;
    if (shmctl(segment, IPC_STAT, &status) != 0 || status.shm_cpid != maker ||
        status.shm_segsz != sizeof *ring->shared)
        return false;
    bool is_open = use_mapping(ring, shmat(segment, NULL, 0));
    shmctl(segment, IPC_RMID, NULL);
    return is_open;
}

static struct wire_heading heading_at(const uint64_t *word)
{
    struct wire_heading heading;
    memcpy(&heading, word, sizeof heading);
    return heading;
}

static size_t words_of_fields(unsigned fields)
{
    return (size_t)((fields & WIRE_HAS_TIME) != 0) + ((fields & WIRE_HAS_ID) != 0) +
           ((fields & WIRE_HAS_CPU) != 0) + ((fields & WIRE_HAS_INSTRUCTIONS) != 0) +
           ((fields & WIRE_HAS_IO) != 0 ? IO_WORDS : 0) + ((fields & WIRE_HAS_QUEUED) != 0);
}

static bool is_defined(const struct ring *ring, uint32_t point)
{
    return point < ring->point_count && ring->points[point].component != NULL;
}

static bool define_point(struct ring *ring, uint32_t point, const char *text, size_t size)
{
    size_t length = strnlen(text, size);
    if (point >= WIRE_MAX_POINTS || is_defined(ring, point) || length == size ||
        memchr(text + length + 1, '\0', size - length - 1) == NULL)
        return false;
    while (ring->point_count <= point)
        APPEND(ring->points, ring->point_count, (struct ring_point){0});
    ring->points[point].component = text_copy(text);
    ring->points[point].hook = text_copy(text + length + 1);
    return true;
}

static bool check_rest(struct ring *ring, struct wire_heading heading, const uint64_t *rest,
                       size_t words)
{
    switch (heading.kind) {
    case WIRE_NAME:
        return define_point(ring, heading.subject, (const char *)rest, words * WORD);
    case WIRE_BEFORE:
    case WIRE_AFTER:
    case WIRE_INCIDENT:
        return is_defined(ring, heading.subject);
    case WIRE_UNTIMED:
        return is_defined(ring, heading.subject) && words > 0 && rest[0] < COUNTER_LIMIT;
    case WIRE_SETTINGS:
    case WIRE_WARNING:
        return memchr(rest, '\0', words * WORD) != NULL;
    case WIRE_WAIT:
        return heading.subject <= WIRE_WAIT_STARTING_OR_ENDING;
    case WIRE_MESSAGE:
        return words * WORD >= sizeof(struct wire_message) && rest[0] <= WIRE_ALL_TO_ONE;
    case WIRE_STOP:
        ring->has_stopped = true;
        return true;
    default:
        return heading.kind <= WIRE_MESSAGE;
    }
}

/* Of a record that fits in the copy. A time can be neither after `now` nor before the last. */
static bool check_record(struct ring *ring, uint64_t *record, uint64_t now)
{
    struct wire_heading heading = heading_at(record);
    size_t rest = 1 + words_of_fields(heading.fields);
    if ((heading.fields & ~ALL_FIELDS) != 0 || rest > heading.words)
        return false;
    for (size_t i = rest - words_of_fields(heading.fields & COUNTER_FIELDS); i < rest; i++) {
        if (record[i] >= COUNTER_LIMIT)
            return false;
    }
    if ((heading.fields & WIRE_HAS_TIME) != 0)
        ring->last_time = record[1] = time_max(ring->last_time, time_min(record[1], now));
    return check_rest(ring, heading, record + rest, heading.words - rest);
}

static uint64_t *reserve(struct ring *ring, size_t words)
{
    size_t waiting = ring->copy.size - ring->first;
    if (ring->first > 0 && ring->first >= waiting) {
        memmove(ring->copy.bytes, ring_next_words(ring), waiting);
        ring->copy.size = waiting;
        ring->first = 0;
    }
    return buffer_reserve(&ring->copy, words * WORD);
}

/* Takes words that do not go round the end. The copy ends with the last sound record. */
static void take_words(struct ring *ring, size_t words)
{
    uint64_t *record = reserve(ring, words);
    memcpy(record, ring->shared->words + ring->taken % WIRE_RING_WORDS, words * WORD);
    ring->taken += words;
    atomic_store_explicit(&ring->shared->taken, ring->taken, memory_order_release);

    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    for (const uint64_t *end = record + words; record < end;) {
        struct wire_heading heading = heading_at(record);
        if (heading.kind == WIRE_PADDING) {
            ring->is_damaged = ring->taken % WIRE_RING_WORDS != 0;
            return;
        }
        if (heading.words > end - record || !check_record(ring, record, now)) {
            ring->is_damaged = true;
            return;
        }
        if (heading.kind == WIRE_NAME && ring->on_point != NULL)
            ring->on_point(ring->owner, ring, heading.subject);
        record += heading.words;
        ring->copy.size += (size_t)heading.words * WORD;
    }
}

static size_t drain_until(struct ring *ring, uint64_t end)
{
    uint64_t start = ring->taken;
    ring->is_damaged |= end - start > WIRE_RING_WORDS;
    while (ring->taken != end && !ring->is_damaged)
        take_words(ring,
                   time_min(end - ring->taken, WIRE_RING_WORDS - ring->taken % WIRE_RING_WORDS));
    return ring->taken - start;
}

size_t ring_drain(struct ring *ring)
{
    if (ring->shared == NULL || (ring->copy.size - ring->first) / WORD > MOST_WAITING_WORDS)
        return 0;
    return drain_until(ring, atomic_load_explicit(&ring->shared->published, memory_order_acquire));
}

void ring_close(struct ring *ring)
{
    if (ring->shared == NULL)
        return;
    ring->shared->is_abandoned = true;
    drain_until(ring, atomic_load(&ring->shared->published));
    drain_until(ring, time_max(ring->taken, atomic_load(&ring->shared->written)));
    ring->dropped = time_min(atomic_load(&ring->shared->dropped), COUNTER_LIMIT);
    munmap(ring->shared, sizeof *ring->shared);
    ring->shared = NULL;
}

void ring_release(struct ring *ring)
{
    if (ring->shared != NULL)
        munmap(ring->shared, sizeof *ring->shared);
    for (size_t i = 0; i < ring->point_count; i++) {
        free(ring->points[i].component);
        free(ring->points[i].hook);
    }
    free(ring->points);
    free(ring->copy.bytes);
}

void ring_pin(struct ring *ring, uint32_t point, bool is_pinned)
{
    if (ring->shared != NULL)
        atomic_store_explicit(&ring->shared->pinned[point], is_pinned, memory_order_relaxed);
}

void ring_peek(const struct ring *ring, struct ring_record *record)
{
    const uint64_t *word = ring_next_words(ring);
    struct wire_heading heading = heading_at(word++);
    record->kind = heading.kind;
    record->fields = heading.fields;
    record->subject = heading.subject;
    word += (heading.fields & WIRE_HAS_TIME) != 0;
    record->id = (heading.fields & WIRE_HAS_ID) != 0 ? *word++ : 0;
    record->counters.cpu = (heading.fields & WIRE_HAS_CPU) != 0 ? (cost_t)*word++ : 0;
    record->instructions = (heading.fields & WIRE_HAS_INSTRUCTIONS) != 0 ? (cost_t)*word++ : 0;
    if ((heading.fields & WIRE_HAS_IO) != 0) {
        struct wire_io io;
        memcpy(&io, word, sizeof io);
        record->counters.io[COUNTER_READS] = (cost_t)io.reads;
        record->counters.io[COUNTER_WRITES] = (cost_t)io.writes;
        record->counters.io[COUNTER_BYTES_READ] = (cost_t)io.bytes_read;
        record->counters.io[COUNTER_BYTES_WRITTEN] = (cost_t)io.bytes_written;
        word += IO_WORDS;
    }
    record->queued = (heading.fields & WIRE_HAS_QUEUED) != 0 ? (cost_t)*word++ : 0;
    record->rest = word;
}

void ring_take(struct ring *ring, struct ring_record *record)
{
    ring_peek(ring, record);
    ring->first += (size_t)heading_at(ring_next_words(ring)).words * WORD;
}
