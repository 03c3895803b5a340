/* SPDX-License-Identifier: MIT */
/*
 * A timeline is kept as the text of its records, so the limit bounds the memory and the file alike.
 * docs/formats.md describes them.
 */
#include "sidecar/costs/timeline.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/escape.h"
#include "base/message.h"
#include "base/text.h"
#include "dumps/format.h"
#include "dumps/parse/output.h"
#include "sidecar/costs/dump.h"

enum {
    /* A stretch or a message, with the records that place it. */
    LONGEST_ENTRY = 192,
};

struct timeline {
    size_t *room;
    struct buffer text;

    /* As a reader will have them after the text so far. 0 is none. */
    uint32_t thread;
    uint64_t now;

    uint64_t latest; /* the end of any stretch so far */

    const char *cut;         /* why it stopped, or NULL */
    uint64_t complete_until; /* then, nothing is missing before this */
    uint32_t lost_name;      /* the lowest ID that was defined too late */
    size_t charged;          /* to the room */
};

struct timeline *timeline_new(size_t *room)
{
    struct timeline *timeline = memory_zeroed(1, sizeof *timeline);
    timeline->room = room;
    timeline->lost_name = UINT32_MAX;
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    if (timeline == NULL)
        return;
    *timeline->room += timeline->charged;
    free(timeline->text.bytes);
    free(timeline);
}

static void cut(struct timeline *timeline, const char *reason, uint64_t time)
{
    timeline->cut = reason;
    timeline->complete_until = time;
}

/* Keeps all of the text, or cuts the timeline. */
static bool keep(struct timeline *timeline, const char *text, size_t length)
{
    if (timeline->cut != NULL)
        return false;
    if (length > *timeline->room || !buffer_try_add(&timeline->text, text, length)) {
        cut(timeline, FORMAT_CUT_BY_LIMIT, timeline->latest);
        return false;
    }
    *timeline->room -= length;
    timeline->charged += length;
    return true;
}

static char *put_record(char *out, const char *kind, const uint64_t *numbers, size_t count)
{
    out = stpcpy(out, kind);
    for (size_t i = 0; i < count; i++) {
        char field[sizeof "18446744073709551615"];
        uint64_t number = numbers[i] & INT64_MAX; /* readers take no more */
        char *start = dump_format_number(field + sizeof field, '\t', number);
        out = mempcpy(out, start, (size_t)(field + sizeof field - start));
    }
    *out++ = '\n';
    return out;
}

static char *put_thread(struct timeline *timeline, char *out, uint32_t thread)
{
    if (thread == timeline->thread && timeline->now != 0)
        return out;
    timeline->thread = thread;
    timeline->now = 0;
    return put_record(out, "thread", (uint64_t[]){thread}, 1);
}

void timeline_name(struct timeline *timeline, uint32_t component, const char *name,
                   const char *hook)
{
    if (timeline == NULL)
        return;
    char *name_field = escape_record_field(name);
    char *hook_field = escape_record_field(hook);
    char *record =
        text_format("component\t%" PRIu32 "\t%s\t%s\n", component, name_field, hook_field);
    if (!keep(timeline, record, strlen(record)) && component < timeline->lost_name)
        timeline->lost_name = component;
    free(record);
    free(hook_field);
    free(name_field);
}

static size_t put_stretch(struct timeline *timeline, char *entry, const struct stretch *stretch)
{
    char *out = put_thread(timeline, entry, stretch->thread);
    if (stretch->start != timeline->now || timeline->now == 0)
        out = put_record(out, "at", &stretch->start, 1);
    uint64_t wall = stretch->end > stretch->start ? stretch->end - stretch->start : 0;
    uint64_t fields[] = {stretch->component, wall, stretch->cpu_ns};
    out = put_record(out, stretch->is_wait ? "wait" : "work", fields, COUNT_OF(fields));
    timeline->now = stretch->start + wall;
    return (size_t)(out - entry);
}

/* A stretch is known only when it ends, and one that lasts for the whole job must not take the cut
 * back to its start. So a hook that is open across the cut is still kept, which is at most one for
 * each thread. A replay needs no other stretch that is open then. */
static void add_after_cut(struct timeline *timeline, const struct stretch *stretch)
{
    if (stretch->start >= timeline->complete_until)
        return;
    bool is_open = stretch->end > timeline->complete_until;
    if (is_open && (stretch->is_wait || stretch->component == 0))
        return;
    char entry[LONGEST_ENTRY];
    timeline->now = 0;
    if (!is_open || stretch->component >= timeline->lost_name ||
        !buffer_try_add(&timeline->text, entry, put_stretch(timeline, entry, stretch)))
        timeline->complete_until = stretch->start;
}

void timeline_add(struct timeline *timeline, const struct stretch *stretch)
{
    if (timeline == NULL || (stretch->end <= stretch->start && !stretch->is_wait))
        return;
    char entry[LONGEST_ENTRY];
    if (timeline->cut != NULL || !keep(timeline, entry, put_stretch(timeline, entry, stretch)))
        add_after_cut(timeline, stretch);
    else if (stretch->end > timeline->latest)
        timeline->latest = stretch->end;
}

void timeline_add_message(struct timeline *timeline, uint32_t thread,
                          const struct wire_message *message)
{
    static const char *const kinds[] = {
        [WIRE_SENT] = "send",
        [WIRE_RECEIVED] = "receive",
        [WIRE_ALL_TO_ALL] = "all-to-all",
        [WIRE_ONE_TO_ALL] = "one-to-all",
        [WIRE_ALL_TO_ONE] = "all-to-one",
    };
    if (timeline == NULL || timeline->cut != NULL || message->transfer >= COUNT_OF(kinds))
        return;
    char entry[LONGEST_ENTRY];
    char *out = put_thread(timeline, entry, thread);
    uint64_t fields[] = {message->peer, message->tag, message->communicator, message->bytes};
    out = put_record(out, kinds[message->transfer], fields, COUNT_OF(fields));
    keep(timeline, entry, (size_t)(out - entry));
}

void timeline_break(struct timeline *timeline)
{
    if (timeline != NULL && timeline->cut == NULL)
        cut(timeline, FORMAT_CUT_BY_DROPS, timeline->now != 0 ? timeline->now : timeline->latest);
}

static void write_records(const struct timeline *timeline, const struct timeline_owner *owner,
                          FILE *stream)
{
    fprintf(stream, FORMAT_TIMELINE_MAGIC "\t%d\nprocess", FORMAT_TIMELINE_VERSION);
    dump_put_field(stream, owner->run);
    dump_put_field(stream, owner->host);
    fprintf(stream, "\t%" PRIu64 "\t%" PRIu64 "\n", owner->pid, owner->image);
    if (owner->has_rank)
        fprintf(stream, "rank\t%" PRIu32 "\n", owner->rank);
    if (timeline->cut != NULL)
        fprintf(stream, "cut\t%s\t%" PRIu64 "\n", timeline->cut, timeline->complete_until);
    if (timeline->text.size > 0)
        (void)fwrite(timeline->text.bytes, 1, timeline->text.size, stream);
    fputs("end\n", stream);
}

bool timeline_write(const struct timeline *timeline, const char *directory,
                    const struct timeline_owner *owner)
{
    if (timeline == NULL)
        return true;
    char *path = text_format("%s/" FORMAT_TIMELINE_PREFIX "%s", directory, owner->file_suffix);
    struct output output;
    if (output_open_file(&output, path))
        write_records(timeline, owner, output.stream);
    int error = output_finish(&output);
    if (error != 0)
        say("cannot write %s: %s", path, strerror(error));
    else if (timeline->cut != NULL && text_equal(timeline->cut, FORMAT_CUT_BY_LIMIT))
        say("warning: the timeline of process %" PRIu64 " stops early; -s native.MaxTimeline=SIZE "
            "gives it more room",
            owner->pid);
    free(path);
    return error == 0;
}
