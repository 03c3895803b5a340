/* SPDX-License-Identifier: MIT */
/*
 * Each thread's recorder, from its first call to its end, and the writing of records. Only its own
 * thread touches a recorder, so there is no lock. Everything here keeps errno.
 */
#ifndef ALGPROF_CLIENT_NATIVE_RECORDER_H
#define ALGPROF_CLIENT_NATIVE_RECORDER_H

#include "client/native/channel.h"
#include "client/native/clocks.h"
#include "client/native/io_watch.h"
#include "client/native/overhead_limit.h"

enum {
    ALGPROF_TIMED_RECORD_WORDS = 10 /* with every field */
};

struct algprof_recorder {
    struct algprof_channel channel;
    struct algprof_clocks clocks;
    struct algprof_overhead_limit limit;
    struct algprof_io_watch io;
    bool has_gap; /* calls were dropped, and the ring has no WIRE_GAP for them yet */
    bool has_id;
    uint64_t last_id;
    uint64_t last_wall; /* of a record */
    uint64_t timed_calls;
    struct algprof_hooks hooks;
};

/* What a record with a time says. */
struct algprof_stamp {
    struct algprof_instant instant;
    const uint64_t *id;       /* or NULL */
    const struct wire_io *io; /* or NULL */
    const uint64_t *queued;   /* or NULL */
};

/* Once, before the others. False outside a native run. */
bool algprof_recording_start(void);
/* WIRE_USE_ bits; none outside a native run. */
unsigned algprof_recording_features(void);
/* Call the first before a fork, and the second in the child. */
void algprof_recording_forking(void);
void algprof_recording_forked(void);
void algprof_recording_finish(void);

/*
 * The caller's recorder, to be given back after use. NULL if there is none, or if a signal handler
 * has interrupted its use; the call then counts as dropped.
 */
struct algprof_recorder *algprof_recorder_take(void);
void algprof_recorder_give_back(void);

void algprof_recorder_drop(struct algprof_recorder *recorder);
/* Reports a loss if the sidecar has stopped reading, as when this process has outlived it. */
void algprof_recorder_check_reader(const struct algprof_recorder *recorder);
bool algprof_recorder_find_room(struct algprof_recorder *recorder, size_t words);

/* Whether a record of this size can be written. If not, the call counts as dropped. */
static inline bool algprof_recorder_has_room(struct algprof_recorder *recorder, size_t words)
{
    return recorder->channel.written + words <= recorder->channel.limit ||
           algprof_recorder_find_room(recorder, words);
}

/* Needs room for ALGPROF_TIMED_RECORD_WORDS. */
void algprof_recorder_stamp(struct algprof_recorder *recorder, enum wire_kind kind,
                            uint32_t subject, const struct algprof_stamp *stamp);
/* Writes a record with no time, of these bytes and then NULs, if there is room. */
bool algprof_recorder_note(struct algprof_recorder *recorder, enum wire_kind kind, uint32_t subject,
                           const void *bytes, size_t size);

/* The same, and publishes it, for callers that have not taken the recorder. */
void algprof_record_note(enum wire_kind kind, uint32_t subject, const void *bytes, size_t size);

#endif
