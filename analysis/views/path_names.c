/* SPDX-License-Identifier: MIT */
#include "analysis/views/path_names.h"

#include <stdlib.h>

#include "analysis/names/short_name.h"
#include "base/text.h"
#include "nolibc/spelling.h"

enum {
    PATH_WIDTH = 110,
    LAST_FRAME_WIDTH = 60,
    CALLER_WIDTH = 36,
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

static const struct frame_text *text_of(struct path_namer *namer, uint32_t function)
{
    struct frame_text *frame = &namer->frames[function];
    if (frame->text == NULL) {
        char *name = without_separators(text_copy(profile_function(namer->profile, function).name));
        frame->text = namer->escape(name);
        frame->length = strlen(frame->text);
        free(name);
    }
    return frame;
}

void path_namer_add(struct path_namer *namer, struct key key, struct buffer *out)
{
    if (namer->frames == NULL)
        namer->frames = memory_zeroed(namer->profile->function_ids.count, sizeof *namer->frames);
    size_t length = text_of(namer, key.subject)->length;
    for (struct key at = key; go_to_parent(namer->rows, &at);)
        length += text_of(namer, at.subject)->length + 1;

    char *start = (char *)buffer_reserve(out, length) + length;
    out->size += length;
    do {
        const struct frame_text *frame = &namer->frames[key.subject];
        start = memcpy(start - frame->length, frame->text, frame->length);
        if (key.group != NOT_FOUND)
            *--start = ';';
    } while (go_to_parent(namer->rows, &key));
}

void path_namer_release(struct path_namer *namer)
{
    for (size_t i = 0; namer->frames != NULL && i < namer->profile->function_ids.count; i++)
        free(namer->frames[i].text);
    free(namer->frames);
}

char *path_name(const struct profile *profile, const struct table *rows, struct key key)
{
    char **frames = NULL;
    size_t count = 0;
    do
        APPEND(frames, count,
               without_separators(text_copy(profile_function(profile, key.subject).name)));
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
