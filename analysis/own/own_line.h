/* SPDX-License-Identifier: MIT */
/* Costs by own line, and by what the line called. */
#ifndef ALGPROF_ANALYSIS_OWN_OWN_LINE_H
#define ALGPROF_ANALYSIS_OWN_OWN_LINE_H

#include "dumps/model/profile.h"

struct own_line {
    /* The real function that the line is in. For own code that was inlined into a library's
     * function, such as a lambda into std::sort, it is the inlined one. */
    uint32_t function;
    uint32_t file; /* a name */
    uint32_t line; /* may be 0 */
    /* The library function that it called, real or inlined; NOT_FOUND for its own instructions. */
    uint32_t callee;
};

struct own_lines {
    /* group: as in BY_FUNCTION; subject: a number for own_line_at(). It has self costs alone.
     * Cost that no own line caused is not in it. */
    struct table costs;
    struct table lines;
    /* Keys as in BY_FUNCTION: those costs by function, and all others where they were. */
    struct table functions;
    bool is_estimated; /* the profile has no call paths */
};

static inline struct key own_lines_key(struct own_lines *lines, uint32_t group,
                                       struct own_line line)
{
    struct key key = {line.function, line.callee, pair_of(line.file, line.line)};
    return (struct key){group, table_intern(&lines->lines, key), 0};
}

static inline void own_lines_add(struct own_lines *lines, uint32_t group, struct own_line line,
                                 const cost_t *costs)
{
    if (!costs_are_zero(costs, lines->costs.width))
        table_add(&lines->costs, own_lines_key(lines, group, line), 0, costs, NULL);
}

static inline struct own_line own_line_at(const struct own_lines *lines, uint32_t number)
{
    struct key key = table_at(&lines->lines, number)->key;
    return (struct own_line){key.group, pair_first(key.detail), pair_second(key.detail),
                             key.subject};
}

static inline void own_lines_release(struct own_lines *lines)
{
    table_release(&lines->costs);
    table_release(&lines->lines);
    table_release(&lines->functions);
}

#endif
