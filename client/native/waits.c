/* SPDX-License-Identifier: MIT */
#include "client/native/waits.h"

#include <sys/param.h>

#include "client/native/recorder.h"

enum {
    MOST_WARNING_SIZE = 4096
};

/* The clocks as they stood at `time`, but no earlier than the last record and no later than now. */
static struct algprof_instant read_back_to(struct algprof_recorder *recorder, uint64_t time)
{
    uint64_t last_cpu = recorder->clocks.last_cpu;
    struct algprof_instant instant = algprof_clocks_read(&recorder->clocks);

    if (time < instant.wall) {
        instant.wall = MAX(time, recorder->last_wall);
        instant.cpu = MIN(instant.cpu, last_cpu + (instant.wall - recorder->last_wall));
    }
    return instant;
}

static void record_instant(enum wire_kind kind, uint32_t subject, uint64_t time)
{
    struct algprof_recorder *recorder = algprof_recorder_take();

    if (!recorder)
        return;
    if (algprof_recorder_has_room(recorder, ALGPROF_TIMED_RECORD_WORDS)) {
        struct algprof_stamp stamp = {.instant = read_back_to(recorder, time)};
        algprof_recorder_stamp(recorder, kind, subject, &stamp);
    }
    algprof_recorder_give_back();
}

void algprof_private_rank(uint32_t rank)
{
    algprof_record_note(WIRE_RANK, rank, "", 0);
}

void algprof_private_wait(enum wire_wait kind)
{
    record_instant(WIRE_WAIT, kind, UINT64_MAX);
}

void algprof_private_wait_since(enum wire_wait kind, uint64_t start)
{
    record_instant(WIRE_WAIT, kind, start);
}

void algprof_private_waited(void)
{
    record_instant(WIRE_WAITED, 0, UINT64_MAX);
}

bool algprof_private_wants_messages(void)
{
    return algprof_recording_features() & WIRE_USE_MESSAGES;
}

void algprof_private_message(const struct wire_message *message)
{
    algprof_record_note(WIRE_MESSAGE, 0, message, sizeof *message);
}

void algprof_private_warn(const char *text)
{
    algprof_record_note(WIRE_WARNING, 0, text, strnlen(text, MOST_WARNING_SIZE));
}
