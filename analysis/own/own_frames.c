/* SPDX-License-Identifier: MIT */
#include "analysis/own/own_frames.h"

#include <stdlib.h>

#include "analysis/names/short_name.h"
#include "base/text.h"
#include "dumps/format.h"

static struct frame last_frame(const struct profile *profile, uint32_t path)
{
    return frame_at(profile, path_at(profile, path).frame);
}

static void offer_home(struct own_frames *frames, uint32_t function, uint32_t file)
{
    if (frames->homes[function] == NOT_FOUND && own_code_has(&frames->code, function, file))
        frames->homes[function] = file;
}

static bool is_standard(struct function function)
{
    char *bare = bare_name(function.name);
    bool matches = text_matches_any(bare, PATTERNS("std::*", "gnu_cxx::*", "core::*", "alloc::*"));
    free(bare);
    return matches;
}

/* Own lines make a function own, unless it is a standard template that has them inlined. */
static void guess_homes(struct own_frames *frames)
{
    const struct profile *profile = frames->profile;
    const struct table *lines = &profile->costs[BY_SOURCE];
    const struct table *calls = &profile->costs[BY_CALL_SITE];
    for (size_t i = 0; i < lines->count; i++)
        offer_home(frames, table_at(lines, i)->key.subject,
                   pair_first(table_at(lines, i)->key.detail));
    for (size_t i = 0; i < calls->count; i++)
        offer_home(frames, table_at(calls, i)->key.subject,
                   site_at(profile, pair_first(table_at(calls, i)->key.detail)).file);
    for (uint32_t i = 0; i < profile->function_ids.count; i++) {
        struct function function = profile_function(profile, i);
        uint32_t file = table_at(&profile->function_ids, i)->key.subject;
        if (own_code_has(&frames->code, i, file))
            frames->homes[i] = file;
        else if (frames->homes[i] != NOT_FOUND &&
                 (!function_is_code(function) || is_standard(function)))
            frames->homes[i] = NOT_FOUND;
    }
}

/* A function's file may be that of inlined code, but its inlined calls are in its real one. */
static void correct_homes(struct own_frames *frames)
{
    const struct profile *profile = frames->profile;
    bool *is_corrected = memory_zeroed(profile->function_ids.count, sizeof *is_corrected);
    for (uint32_t i = 1; i <= profile->paths.count; i++) {
        struct path path = path_at(profile, i);
        struct frame frame = frame_at(profile, path.frame);
        if (!frame.is_inlined || path.parent == PATH_NONE)
            continue;
        struct frame caller = last_frame(profile, path.parent);
        if (caller.is_inlined || !function_is_code(profile_function(profile, caller.function)))
            continue;
        if (!is_corrected[caller.function])
            frames->homes[caller.function] = NOT_FOUND;
        is_corrected[caller.function] = true;
        offer_home(frames, caller.function, frame.call_file);
    }
    free(is_corrected);
}

/*
 * A position in the last frame of a path. An own function can have lines of other files, from a
 * macro or from inlined code that is not marked as such. They count as its line 0.
 */
static struct own_place place_at(struct own_frames *frames, uint32_t path, uint32_t file,
                                 uint32_t line)
{
    struct frame frame = last_frame(frames->profile, path);
    struct own_place place = {path, .line = {frames->items[path].function, file, line, NOT_FOUND}};
    if (own_code_has(&frames->code, frame.function, file))
        return place;
    place.line.file = frame.is_inlined ? NOT_FOUND : frames->homes[frame.function];
    place.line.line = 0;
    place.path = place.line.file != NOT_FOUND ? path : PATH_NONE;
    return place;
}

/* The line that a signal interrupted did not call the handler, and other paths have no callers. */
static struct own_frame frame_of_node(struct own_frame below, struct function node)
{
    if (text_equal(node.name, FORMAT_SIGNAL) || text_equal(node.name, FORMAT_OTHER_PATHS))
        return (struct own_frame){0};
    below.call_is_outside = true;
    below.is_promoted = false;
    return below;
}

static struct own_frame frame_of_code(struct own_frames *frames, uint32_t path,
                                      struct own_frame below)
{
    struct frame frame = last_frame(frames->profile, path);
    struct own_frame own = below;
    own.code = path;
    if (below.code != PATH_NONE &&
        place_at(frames, below.code, frame.call_file, frame.call_line).path != PATH_NONE) {
        own.call = path;
        own.call_is_outside = false;
    }
    own.is_promoted = frame.is_inlined && !below.is_in_own_function &&
                      own_code_has(&frames->code, frame.function, frame.source);
    if (!frame.is_inlined || own.is_promoted || below.code == PATH_NONE) {
        own.function = frame.function;
        own.is_in_own_function = own.is_promoted || frames->homes[frame.function] != NOT_FOUND;
    }
    return own;
}

void own_frames_build(struct own_frames *frames, const struct profile *profile,
                      const char *directory)
{
    *frames = (struct own_frames){.profile = profile};
    own_code_init(&frames->code, profile, directory);
    frames->homes = memory_zeroed(profile->function_ids.count, sizeof *frames->homes);
    for (size_t i = 0; i < profile->function_ids.count; i++)
        frames->homes[i] = NOT_FOUND;
    guess_homes(frames);
    if (!paths_are_recorded(profile))
        return;
    correct_homes(frames);
    frames->items = memory_zeroed(profile->paths.count + 1, sizeof *frames->items);
    for (uint32_t i = 1; i <= profile->paths.count; i++) {
        struct own_frame below = frames->items[path_at(profile, i).parent];
        struct function function = profile_function(profile, last_frame(profile, i).function);
        frames->items[i] = function_is_code(function) ? frame_of_code(frames, i, below)
                                                      : frame_of_node(below, function);
    }
}

void own_frames_release(struct own_frames *frames)
{
    own_code_release(&frames->code);
    free(frames->homes);
    free(frames->items);
}

struct own_place own_frames_caller(struct own_frames *frames, uint32_t path)
{
    struct frame callee = last_frame(frames->profile, path);
    uint32_t caller = frames->items[path_at(frames->profile, path).parent].code;
    struct own_place place = place_at(frames, caller, callee.call_file, callee.call_line);
    place.line.callee = callee.function;
    return place;
}

struct own_place own_frames_place(struct own_frames *frames, uint32_t path)
{
    struct own_frame own = frames->items[path];
    uint32_t source = last_frame(frames->profile, path).source;
    struct own_place place = {.path = PATH_NONE};
    if (own.code == path)
        place = place_at(frames, path, source, 0);
    if (place.path != PATH_NONE) {
        place.is_in_place = place.line.file == source;
    } else if (own.call != PATH_NONE) {
        place = own_frames_caller(frames, own.call);
        place.is_outside = own.call_is_outside;
    }
    return place;
}

struct promotion own_frames_promote(struct own_frames *frames, uint32_t function, struct site site)
{
    const struct profile *profile = frames->profile;
    struct promotion outermost = {function, INLINING_NONE};
    if (frames->items == NULL || frames->homes[function] != NOT_FOUND)
        return outermost;
    uint32_t object = table_at(&profile->function_ids, function)->key.group;
    while (site.inlining != INLINING_NONE) {
        struct inlining call = inlining_at(profile, site.inlining);
        uint32_t inlined =
            table_find(&profile->function_ids, (struct key){object, site.file, call.function});
        if (inlined != NOT_FOUND && own_code_has(&frames->code, function, site.file))
            outermost = (struct promotion){inlined, site.inlining};
        site = (struct site){call.file, call.line, call.parent};
    }
    return outermost;
}
