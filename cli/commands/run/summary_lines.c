/* SPDX-License-Identifier: MIT */
#include "cli/commands/run/summary_lines.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "analysis/names/short_name.h"
#include "analysis/names/source_terms.h"
#include "analysis/own/own_lines.h"
#include "analysis/own/own_ranking.h"
#include "base/grid.h"
#include "base/text.h"
#include "dumps/format.h"
#include "dumps/run/directory.h"

enum {
    LINES_SHOWN = 3,
    LEAST_PERCENT = 5,
    MOST_BYTES = 32 << 20, /* of dumps, whose paths then take about a second to read */
};

unsigned summary_lines_dimensions(const char *directory)
{
    struct names dumps = {0};
    bool is_small = directory_list(directory, FORMAT_DUMP_PREFIX, &dumps);
    off_t bytes = 0;
    for (size_t i = 0; is_small && i < dumps.count; i++) {
        char *path = path_join(directory, dumps.texts[i]);
        struct stat status;
        bytes += stat(path, &status) == 0 ? status.st_size : 0;
        is_small = bytes <= MOST_BYTES;
        free(path);
    }
    names_release(&dumps);
    return is_small ? OWN_DIMENSIONS : 0;
}

void summary_lines_find(struct own_lines *lines, struct profile *profile)
{
    source_terms_apply(profile);
    own_lines_build(lines, profile, NULL);
}

/* The caller frees it. */
static char *name_of(const struct profile *profile, uint32_t function)
{
    return spoken_name(profile_function(profile, function).name);
}

/* The function that the line is written in. The caller frees it. */
static char *function_of(const struct profile *profile, struct own_line line)
{
    char *real = name_of(profile, line.function);
    const char *inlined = own_line_inlined_name(profile, line);
    if (inlined == NULL)
        return real;
    char *name = spoken_name(inlined);
    char *both = text_format("%s (inlined into %s)", name, real);
    free(name);
    free(real);
    return both;
}

static void add_heading(struct grid *grid, const char *metric)
{
    grid_right(grid, "%s", metric);
    grid_right(grid, "%%");
    grid_left(grid, "Your line, and what it called");
    grid_end_row(grid);
}

static void add_line(struct grid *grid, const struct profile *profile, struct own_line line)
{
    char *function = function_of(profile, line);
    char *callee = line.callee != NOT_FOUND ? name_of(profile, line.callee) : NULL;
    const char *file = path_base(profile_name(profile, line.file));
    char *place = line.line > 0 ? text_format("%s:%" PRIu32, file, line.line) : text_copy(file);
    grid_left(grid, "%s in %s%s%s", place, function, callee != NULL ? ", in " : "",
              callee != NULL ? callee : "");
    free(place);
    free(callee);
    free(function);
}

bool summary_lines_print(const struct profile *profile, const struct own_lines *lines,
                         size_t metric)
{
    size_t count = 0;
    struct ranked_line *ranked = own_lines_rank(lines, metric, &count);
    struct grid grid = {0};
    size_t shown = 0;
    for (; shown < count && shown < LINES_SHOWN; shown++) {
        double percent = 100 * (double)ranked[shown].cost / (double)profile->totals[metric];
        if (percent < LEAST_PERCENT)
            break;
        if (shown == 0)
            add_heading(&grid, profile->metrics.texts[metric]);
        grid_number(&grid, ranked[shown].cost);
        grid_right(&grid, "%.1f", percent);
        add_line(&grid, profile, ranked[shown].line);
    }
    grid_flush(&grid, stderr);
    free(ranked);
    return shown > 0;
}
