/* SPDX-License-Identifier: MIT */
#include "analysis/names/source_paths.h"

#include <stdlib.h>

#include "dumps/model/paths.h"

struct folding {
    struct profile *profile;
    const struct piece *pieces;
    uint32_t *frame_of; /* by old frame: the one with its whole function */
    bool *is_split;     /* by name: some function of this name is a piece of another */
};

/*
 * The frame of the piece's function on a path, as far back as its object's frames go; or PATH_NONE.
 * The start of a split function may be inlined into its caller. Other inlined frames are other
 * calls.
 */
static uint32_t find_running(const struct folding *folding, uint32_t path,
                             const struct piece *piece)
{
    const struct profile *profile = folding->profile;
    const char *object = profile_function(profile, piece->whole).object;
    bool may_be_inlined = piece->origin == ORIGIN_FRAGMENT;
    for (; path != PATH_NONE; path = path_at(profile, path).parent) {
        struct frame frame = frame_at(profile, path_at(profile, path).frame);
        if (profile_function(profile, frame.function).object != object)
            return PATH_NONE;
        if (frame.is_inlined
                ? may_be_inlined && profile_function_name(profile, frame.function) == piece->name
                : frame.function == piece->whole)
            break;
        may_be_inlined &= frame.is_inlined;
    }
    return path;
}

/* Its parents must be folded. Returns whether reaching it was a call of its function. */
static bool fold_path(const struct folding *folding, uint32_t number)
{
    struct profile *profile = folding->profile;
    struct path path = path_at(profile, number);
    struct frame frame = frame_at(profile, path.frame);
    const struct piece *piece = &folding->pieces[frame.function];
    uint32_t running = !frame.is_inlined && folding->is_split[piece->name]
                           ? find_running(folding, path.parent, piece)
                           : PATH_NONE;
    if (running == PATH_NONE) {
        path_replace(profile, number, (struct path){path.parent, folding->frame_of[path.frame]});
        return piece->origin != ORIGIN_REGION;
    }
    path = path_at(profile, running);
    struct frame outer = frame_at(profile, path.frame);
    /* The rest of a function whose start was inlined is real code, as in the other tables. */
    struct frame whole = {piece->whole, false, outer.call_file, outer.call_line, frame.source};
    path_replace(profile, number, (struct path){path.parent, frame_add(profile, whole)});
    return piece->origin <= ORIGIN_REENTRY || outer.is_inlined;
}

static void fold_paths(const struct folding *folding)
{
    const struct profile *profile = folding->profile;
    const struct table *costs = &profile->costs[BY_PATH];
    bool *is_called = memory_zeroed(profile->paths.count + 1, sizeof *is_called);
    for (uint32_t i = 1; i <= profile->paths.count; i++)
        is_called[i] = fold_path(folding, i);
    for (size_t i = 0; i < costs->count; i++) {
        if (!is_called[table_at(costs, i)->key.subject])
            table_at(costs, i)->count = 0;
    }
    free(is_called);
}

void source_paths_fold(struct profile *profile, const struct piece *pieces)
{
    size_t frame_count = profile->frames.count;
    struct folding folding = {profile, pieces, memory_zeroed(frame_count, sizeof(uint32_t)),
                              memory_zeroed(profile->names.count, sizeof(bool))};
    bool has_pieces = false;
    for (uint32_t i = 0; i < frame_count; i++) {
        struct frame frame = frame_at(profile, i);
        const struct piece *piece = &pieces[frame.function];
        has_pieces |= piece->whole != frame.function;
        folding.is_split[piece->name] |= piece->origin != ORIGIN_WHOLE;
        frame.function = piece->whole;
        folding.frame_of[i] = frame_add(profile, frame);
    }
    if (has_pieces)
        fold_paths(&folding);
    free(folding.frame_of);
    free(folding.is_split);
}
