/* SPDX-License-Identifier: MIT */
/* Folded stacks: a line for each call path, with its frames between semicolons, then its cost. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "dumps/write/export.h"

/* flamegraph.pl takes a line that ends in two numbers for a difference, and inferno a line that
 * starts with "# " for a comment. */
static bool is_reserved(const struct algprof_character *character)
{
    const char *at = character->at;
    if (*at == ' ')
        return at[1 + strspn(at + 1, "0123456789.")] == '\0';
    return *at == ';' || (*at == '#' && at == character->text);
}

static void write_path(FILE *stream, const struct path_node *nodes, char **frames, uint32_t id)
{
    if (nodes[id].depth > 1) {
        write_path(stream, nodes, frames, nodes[id].parent);
        fputc(';', stream);
    }
    fputs(frames[id], stream);
}

void folded_write(const struct export_job *job, struct output *output)
{
    const struct call_paths *paths = job->paths;
    struct names escaped = {0};
    char **frames = memory_zeroed(paths->count, sizeof *frames);
    for (uint32_t id = 1; id < paths->count; id++) {
        uint32_t name = names_take(&escaped, export_escape(paths->nodes[id].name, is_reserved));
        frames[id] = escaped.texts[name];
    }
    for (uint32_t id = 0; (id = path_tree_next(paths, id)) != NOT_FOUND;) {
        if (paths->nodes[id].self == 0)
            continue;
        write_path(output->stream, paths->nodes, frames, id);
        fprintf(output->stream, " %" PRId64 "\n", paths->nodes[id].self);
    }
    free(frames);
    names_release(&escaped);
}
