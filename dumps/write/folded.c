/* SPDX-License-Identifier: MIT */
/* Folded stacks: a line for each call path, with its frames between semicolons, then its cost. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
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

static void add_frame(struct buffer *line, const struct path_node *node)
{
    char *frame = export_escape(node->name, is_reserved);
    size_t length = strlen(frame);
    buffer_reserve(line, length + 1);
    if (node->depth > 1)
        line->bytes[line->size++] = ';';
    buffer_add(line, frame, length);
    free(frame);
}

void folded_write(const struct export_job *job, struct output *output)
{
    const struct call_paths *paths = job->paths;
    struct buffer line = {0};
    size_t *lengths = memory_zeroed(paths->count, sizeof *lengths); /* of the line, by depth */
    for (uint32_t id = 0; (id = path_tree_next(paths, id)) != NOT_FOUND;) {
        const struct path_node *node = &paths->nodes[id];
        line.size = lengths[node->depth - 1];
        add_frame(&line, node);
        lengths[node->depth] = line.size;
        if (node->self == 0)
            continue;
        fwrite(line.bytes, 1, line.size, output->stream);
        fprintf(output->stream, " %" PRId64 "\n", node->self);
    }
    free(lengths);
    free(line.bytes);
}
