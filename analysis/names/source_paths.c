/* SPDX-License-Identifier: MIT */
#include "analysis/names/source_paths.h"

#include <stdlib.h>

#include "base/text.h"
#include "dumps/format.h"
#include "dumps/model/paths.h"

struct folding {
    struct profile *profile;
    const struct piece *pieces;
    uint32_t *frame_of; /* by old frame: the one with its whole function */
    bool *is_split;     /* by name: some function of this name is a piece of another */
    bool *ends_search;  /* by function: it is a node, or generated code */
};

struct folded_path {
    uint32_t number;
    bool is_called; /* otherwise reaching it was no call of its function */
};

/*
 * The frame of the piece's function on a path, as far back as the tool looks; or PATH_NONE. The
 * start of a split function may be inlined into its caller. Other inlined frames are other calls.
 */
static uint32_t find_running(const struct folding *folding, uint32_t path,
                             const struct piece *piece)
{
    const struct profile *profile = folding->profile;
    bool may_be_inlined = piece->origin == ORIGIN_FRAGMENT;
    for (; path != PATH_NONE; path = path_at(profile, path).parent) {
        struct frame frame = frame_at(profile, path_at(profile, path).frame);
        if (folding->ends_search[frame.function])
            return PATH_NONE;
        if (frame.is_inlined
                ? may_be_inlined && profile_function_name(profile, frame.function) == piece->name
                : frame.function == piece->whole)
            break;
        may_be_inlined &= frame.is_inlined;
    }
    return path;
}

/* `old` has its new parent already. */
static struct folded_path fold_path(const struct folding *folding, struct path old)
{
    struct profile *profile = folding->profile;
    struct frame frame = frame_at(profile, old.frame);
    const struct piece *piece = &folding->pieces[frame.function];
    uint32_t running = !frame.is_inlined && folding->is_split[piece->name]
                           ? find_running(folding, old.parent, piece)
                           : PATH_NONE;
    if (running == PATH_NONE)
        return (struct folded_path){
            path_add(profile, (struct path){old.parent, folding->frame_of[old.frame]}),
            piece->origin != ORIGIN_REGION};

    struct path path = path_at(profile, running);
    struct frame outer = frame_at(profile, path.frame);
    outer.source = frame.source;
    path.frame = frame_add(profile, outer);
    return (struct folded_path){path_add(profile, path),
                                piece->origin <= ORIGIN_REENTRY || outer.is_inlined};
}

static void fold_paths(const struct folding *folding)
{
    struct profile *profile = folding->profile;
    struct profile old = *profile;
    const struct table *costs = &old.costs[BY_PATH];
    struct folded_path *folded = memory_zeroed(old.paths.count + 1, sizeof *folded);
    profile->paths = (struct table){0};
    for (uint32_t i = 1; i <= old.paths.count; i++) {
        struct path path = path_at(&old, i);
        folded[i] = fold_path(folding, (struct path){folded[path.parent].number, path.frame});
    }
    table_release(&old.paths);

    profile->costs[BY_PATH] = (struct table){.width = costs->width};
    for (size_t i = 0; i < costs->count; i++) {
        const struct entry *entry = table_at(costs, i);
        struct folded_path path = folded[entry->key.subject];
        table_add(&profile->costs[BY_PATH],
                  (struct key){entry->key.group, path.number, entry->key.detail},
                  path.is_called ? entry->count : 0, entry->self, NULL);
    }
    table_release(&old.costs[BY_PATH]);
    free(folded);
}

void source_paths_fold(struct profile *profile, const struct piece *pieces)
{
    size_t frame_count = profile->frames.count;
    struct folding folding = {profile, pieces, memory_zeroed(frame_count, sizeof(uint32_t)),
                              memory_zeroed(profile->names.count, sizeof(bool)),
                              memory_zeroed(profile->function_ids.count, sizeof(bool))};
    bool has_pieces = false;
    for (uint32_t i = 0; i < frame_count; i++) {
        struct frame frame = frame_at(profile, i);
        const struct piece *piece = &pieces[frame.function];
        has_pieces |= piece->whole != frame.function;
        folding.is_split[piece->name] |= piece->origin != ORIGIN_WHOLE;
        struct function whole = profile_function(profile, piece->whole);
        folding.ends_search[piece->whole] =
            !function_is_code(whole) || text_equal(whole.object, FORMAT_GENERATED_OBJECT);
        frame.function = piece->whole;
        folding.frame_of[i] = frame_add(profile, frame);
    }
    if (has_pieces)
        fold_paths(&folding);
    free(folding.frame_of);
    free(folding.is_split);
    free(folding.ends_search);
}
