/* SPDX-License-Identifier: MIT */
#include "client/native/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/support/lock.h"
#include "client/support/warn.h"

enum {
    /* Kept for the last records, so that a full ring still shows how its thread ended. */
    SPARE_WORDS = 4 * ALGPROF_TIMED_RECORD_WORDS,
    /* A full ring gets no more records until this much is free, which avoids many short gaps. */
    WORDS_TO_RESUME = WIRE_RING_WORDS / 8,
};

static struct {
    bool is_on;
    struct algprof_sidecar sidecar;
    pthread_key_t thread_key; /* only for its destructor */
    pid_t forker;             /* the last process, this or an ancestor, that called fork */
    uint64_t forking_at;      /* the time of that call */
    uint64_t forked_at;       /* and of the one that made this process, or 0 */
    pid_t parent;             /* which getppid() would forget when it dies */
} recording;

static _Thread_local struct {
    /* A child finds this zeroed, even if no fork handler ran. */
    struct algprof_recorder *recorder;
    bool is_busy;
    int failure;      /* why it has no ring */
    uint64_t dropped; /* calls that are not yet in a ring's count */
} own;

void algprof_recorder_stamp(struct algprof_recorder *recorder, enum wire_kind kind,
                            uint32_t subject, const struct algprof_stamp *stamp)
{
    unsigned fields = recorder->clocks.fields;
    uint64_t *record = algprof_channel_next(&recorder->channel);
    size_t words = 1;

    record[words++] = recorder->last_wall = stamp->instant.wall;
    if (stamp->id) {
        fields |= WIRE_HAS_ID;
        record[words++] = *stamp->id;
    }
    if (fields & WIRE_HAS_CPU)
        record[words++] = stamp->instant.cpu;
    if (fields & WIRE_HAS_INSTRUCTIONS)
        record[words++] = stamp->instant.instructions;
    if (stamp->io) {
        fields |= WIRE_HAS_IO;
        memcpy(&record[words], stamp->io, sizeof *stamp->io);
        words += sizeof *stamp->io / sizeof *record;
    }
    if (stamp->queued) {
        fields |= WIRE_HAS_QUEUED;
        record[words++] = *stamp->queued;
    }
    if (recorder->clocks.has_blocked)
        fields |= WIRE_HAS_BLOCKED;
    recorder->clocks.has_blocked = false;
    algprof_channel_append(&recorder->channel, (struct wire_heading){kind, fields, words, subject});
    algprof_channel_publish(&recorder->channel);
}

/* A record with every reading, in the words that are kept spare if need be. */
static void stamp_fully(struct algprof_recorder *recorder, enum wire_kind kind)
{
    struct algprof_stamp stamp = {0};

    if (!algprof_channel_make_room(&recorder->channel, ALGPROF_TIMED_RECORD_WORDS, 0))
        return;
    recorder->channel.limit = 0;
    if (kind == WIRE_START && (recorder->clocks.fields & WIRE_HAS_CPU))
        stamp.queued = algprof_io_counters_read_queued(&recorder->io.counters);
    if (recorder->io.is_open) {
        algprof_io_counters_read(&recorder->io.counters);
        stamp.io = &recorder->io.counters.last;
    }
    stamp.instant = algprof_clocks_read(&recorder->clocks);
    algprof_recorder_stamp(recorder, kind, 0, &stamp);
}

static void close_gap(struct algprof_recorder *recorder)
{
    if (recorder->has_gap)
        stamp_fully(recorder, WIRE_GAP);
    recorder->has_gap = false;
}

static void add_dropped(struct wire_ring *ring, uint64_t calls)
{
    atomic_fetch_add_explicit(&ring->dropped, calls, memory_order_relaxed);
}

void algprof_recorder_drop(struct algprof_recorder *recorder)
{
    add_dropped(recorder->channel.ring, 1);
}

void algprof_recorder_check_reader(const struct algprof_recorder *recorder)
{
    if (recorder->channel.ring->is_abandoned)
        algprof_sidecar_report_loss(&recording.sidecar);
}

bool algprof_recorder_find_room(struct algprof_recorder *recorder, size_t words)
{
    if (recorder->has_gap && algprof_channel_make_room(&recorder->channel, 0, WORDS_TO_RESUME))
        close_gap(recorder);
    if (!recorder->has_gap && algprof_channel_make_room(&recorder->channel, words, SPARE_WORDS))
        return true;
    recorder->has_gap = true;
    recorder->channel.limit = 0;
    algprof_channel_publish(&recorder->channel);
    algprof_recorder_drop(recorder);
    return false;
}

bool algprof_recorder_note(struct algprof_recorder *recorder, enum wire_kind kind, uint32_t subject,
                           const void *bytes, size_t size)
{
    bool is_text = kind == WIRE_SETTINGS || kind == WIRE_WARNING;
    size_t words = 1 + (size + is_text + sizeof(uint64_t) - 1) / sizeof(uint64_t);

    if (!algprof_recorder_has_room(recorder, words))
        return false;

    uint64_t *record = algprof_channel_next(&recorder->channel);
    record[words - 1] = 0;
    memcpy(record + 1, bytes, size);
    algprof_channel_append(&recorder->channel, (struct wire_heading){kind, 0, words, subject});
    return true;
}

void algprof_record_note(enum wire_kind kind, uint32_t subject, const void *bytes, size_t size)
{
    struct algprof_recorder *recorder = algprof_recorder_take();

    if (!recorder)
        return;
    algprof_recorder_note(recorder, kind, subject, bytes, size);
    algprof_channel_publish(&recorder->channel);
    algprof_recorder_give_back();
}

static void note_what_is_missing(struct algprof_recorder *recorder)
{
    static const char no_io[] =
        "a thread could not read /proc/thread-self/io, so its I/O is missing";

    if ((recording.sidecar.features & WIRE_USE_IO) && !recorder->io.is_open)
        algprof_recorder_note(recorder, WIRE_WARNING, 0, no_io, strlen(no_io));
}

/* 0 or an errno. */
static int open_recorder(void)
{
    if (!own.recorder) {
        void *memory = mmap(NULL, sizeof *own.recorder, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            return errno;
        own.recorder = memory;
    }

    struct algprof_recorder *recorder = own.recorder;
    const struct algprof_sidecar *sidecar = &recording.sidecar;
    int failure =
        algprof_channel_open(&recorder->channel, sidecar, recording.parent, recording.forked_at);
    if (failure)
        return failure;
    /* The ring may vanish from a child only if the pointer to it does. */
    if (madvise(recorder, sizeof *recorder, MADV_WIPEONFORK) == 0)
        madvise(recorder->channel.ring, sizeof *recorder->channel.ring, MADV_DONTFORK);

    algprof_clocks_open(&recorder->clocks, sidecar->features);
    algprof_overhead_limit_start(&recorder->limit, sidecar->most_overhead, algprof_wall_time());
    if (sidecar->features & WIRE_USE_IO)
        algprof_io_watch_open(&recorder->io, sidecar->most_overhead, algprof_wall_time());
    stamp_fully(recorder, WIRE_START);
    note_what_is_missing(recorder);
    add_dropped(recorder->channel.ring, own.dropped);
    own.dropped = 0;
    return 0;
}

static bool is_open(void)
{
    return own.recorder && own.recorder->channel.ring;
}

/* Runs `work` unseen by the job: with no signal, no cancellation and no change to errno. */
static void run_undisturbed(void (*work)(void))
{
    int error_number = errno;
    int cancel_state = 0;
    sigset_t signal_mask = algprof_block_signals();

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    work();
    pthread_setcancelstate(cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &signal_mask, NULL);
    errno = error_number;
}

static void begin_thread(void)
{
    pthread_setspecific(recording.thread_key, &own);
    if (!is_open())
        own.failure = open_recorder();
}

static void record_stop(void)
{
    char message[256];
    char cause[128];

    if (own.dropped > 0)
        begin_thread();
    if (is_open()) {
        close_gap(own.recorder);
        stamp_fully(own.recorder, WIRE_STOP);
    } else if (own.dropped > 0) {
        snprintf(message, sizeof message,
                 "%" PRIu64 " calls of process %d were dropped: it cannot reach 'algprof run' (%s)",
                 own.dropped, (int)getpid(), strerror_r(own.failure, cause, sizeof cause));
        algprof_warn_on_stderr(message);
        own.dropped = 0;
    }
}

static void end_thread(void)
{
    record_stop();
    if (is_open()) {
        algprof_io_watch_close(&own.recorder->io);
        algprof_clocks_close(&own.recorder->clocks);
        algprof_hooks_release(&own.recorder->hooks);
        algprof_channel_close(&own.recorder->channel);
    }
    if (own.recorder)
        munmap(own.recorder, sizeof *own.recorder);
    own.recorder = NULL;
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    run_undisturbed(end_thread);
}

bool algprof_recording_start(void)
{
    int error_number = errno;

    recording.parent = getppid();
    recording.is_on = algprof_sidecar_find(&recording.sidecar) &&
                      pthread_key_create(&recording.thread_key, on_thread_exit) == 0;
    if (recording.is_on)
        run_undisturbed(begin_thread);
    errno = error_number;
    return recording.is_on;
}

unsigned algprof_recording_features(void)
{
    return recording.is_on ? recording.sidecar.features : 0;
}

void algprof_recording_forking(void)
{
    recording.forker = getpid();
    recording.forking_at = algprof_wall_time();
}

void algprof_recording_forked(void)
{
    recording.parent = recording.forker;
    recording.forked_at = recording.forking_at;
    own.dropped = 0;
    /* Linux before 4.14 has no MADV_WIPEONFORK. */
    if (is_open())
        memset(own.recorder, 0, sizeof *own.recorder);
    run_undisturbed(begin_thread);
}

void algprof_recording_finish(void)
{
    if (!own.is_busy)
        run_undisturbed(record_stop);
}

/* Tries again after twice as many calls each time, so that failing costs next to nothing. */
static bool begin_late(void)
{
    if (recording.is_on && (own.dropped & (own.dropped - 1)) == 0)
        run_undisturbed(begin_thread);
    if (!is_open() && own.dropped++ == 0)
        algprof_sidecar_report_loss(&recording.sidecar);
    return is_open();
}

struct algprof_recorder *algprof_recorder_take(void)
{
    if (!is_open() && !begin_late())
        return NULL;
    if (own.is_busy) {
        algprof_recorder_drop(own.recorder);
        return NULL;
    }
    own.is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    return own.recorder;
}

void algprof_recorder_give_back(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    own.is_busy = false;
}
