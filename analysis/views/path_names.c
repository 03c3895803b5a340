/* SPDX-License-Identifier: MIT */
#include "analysis/views/path_names.h"

#include <stdlib.h>

#include "analysis/names/short_name.h"
#include "base/text.h"
#include "nolibc/spelling.h"

enum {
    PATH_WIDTH = 120,
    LAST_FRAME_WIDTH = 60,
    CALLER_WIDTH = 50,
};

/* Takes over the name. */
static char *without_separators(char *name)
{
    return text_replace(name, ";", "\\x3b");
}

/* False at a root. */
static bool go_to_parent(const struct table *rows, struct key *key)
{
    if (key->group == NOT_FOUND)
        return false;
    *key = table_at(rows, key->group)->key;
    return true;
}

static char *frame_name(const struct profile *profile, uint32_t function)
{
    return without_separators(text_copy(profile_function(profile, function).name));
}

void path_namer_init(struct path_namer *namer, const struct profile *profile,
                     const struct table *rows, char *(*escape)(const char *frame))
{
    namer->steps = memory_zeroed(rows->count, sizeof *namer->steps);
    namer->lengths = memory_zeroed(rows->count, sizeof *namer->lengths);
    namer->frame_count = profile->function_ids.count;
    namer->frames = memory_zeroed(namer->frame_count, sizeof *namer->frames);
    for (size_t i = 0; i < rows->count; i++) {
        struct key key = table_at(rows, i)->key;
        struct buffer *frame = &namer->frames[key.subject];
        if (frame->bytes == NULL) {
            char *name = frame_name(profile, key.subject);
            frame->bytes = (unsigned char *)escape(name);
            frame->size = strlen((char *)frame->bytes);
            free(name);
        }
        namer->steps[i] = (struct name_step){key.group, key.subject};
        namer->lengths[i] =
            frame->size + (key.group != NOT_FOUND ? namer->lengths[key.group] + 1 : 0);
    }
}

void path_namer_add(const struct path_namer *namer, uint32_t row, struct buffer *out)
{
    char *start = (char *)buffer_reserve(out, namer->lengths[row]) + namer->lengths[row];
    out->size += namer->lengths[row];
    while (row != NOT_FOUND) {
        const struct buffer *frame = &namer->frames[namer->steps[row].function];
        row = namer->steps[row].parent;
        start = memcpy(start - frame->size, frame->bytes, frame->size);
        if (row != NOT_FOUND)
            *--start = ';';
    }
}

void path_namer_release(struct path_namer *namer)
{
    for (size_t i = 0; i < namer->frame_count; i++)
        free(namer->frames[i].bytes);
    free(namer->frames);
    free(namer->lengths);
    free(namer->steps);
}

char *path_name(const struct profile *profile, const struct table *rows, struct key key)
{
    char **frames = NULL;
    size_t count = 0;
    do
        APPEND(frames, count, frame_name(profile, key.subject));
    while (go_to_parent(rows, &key));

    struct text_stream name;
    FILE *stream = text_stream_open(&name);
    while (count-- > 0) {
        fprintf(stream, "%s%s", frames[count], count > 0 ? ";" : "");
        free(frames[count]);
    }
    free(frames);
    return text_stream_close(&name);
}

static char *short_frame(const struct profile *profile, struct key key, size_t width)
{
    return without_separators(short_name(profile_function(profile, key.subject).name, width));
}

/* Takes over the two texts. */
static char *join(char *outer, char *inner)
{
    char *joined = text_format("%s;%s", outer, inner);
    free(outer);
    free(inner);
    return joined;
}

/* The other nodes, such as "(thread)", have no hook. */
static bool is_component(const struct profile *profile, struct key key)
{
    struct function function = profile_function(profile, key.subject);
    return !function_is_code(function) && strchr(function.name, '.') != NULL;
}

char *path_short_name(const struct profile *profile, const struct table *rows, struct key key)
{
    char *name = short_frame(profile, key, LAST_FRAME_WIDTH);
    bool has_gap = false;
    while (!is_component(profile, key) && go_to_parent(rows, &key)) {
        bool is_needed = is_component(profile, key);
        if (has_gap && !is_needed)
            continue;
        char *frame = short_frame(profile, key, is_needed ? LAST_FRAME_WIDTH : CALLER_WIDTH);
        if (!is_needed && strlen(frame) + 1 + strlen(name) > PATH_WIDTH) {
            free(frame);
            frame = text_copy(SPELLING_ELLIPSIS);
            has_gap = true;
        }
        name = join(frame, name);
    }
    return key.group != NOT_FOUND ? join(text_copy(SPELLING_ELLIPSIS), name) : name;
}
