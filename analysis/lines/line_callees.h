/* SPDX-License-Identifier: MIT */
/* What each source line called, whichever function or component it ran in. */
#ifndef ALGPROF_ANALYSIS_LINES_LINE_CALLEES_H
#define ALGPROF_ANALYSIS_LINES_LINE_CALLEES_H

#include "analysis/lines/line_costs.h"

struct line_callee {
    uint32_t file; /* a name */
    uint32_t line;
    const char *name;
    bool is_inlined;
    uint64_t calls; /* 0 if it is inlined, or if the call began before the costs */
    const cost_t *costs;
};

/* Of one line, the costliest first. */
struct callee_list {
    const struct line_callee *items;
    size_t count;
};

/* All zero is empty. */
struct line_callees {
    struct table sums; /* group: file; subject: line; detail: as in line_costs.h */
    struct line_callee *items;
    struct table firsts; /* group: file; detail: line; count: 1 + the index of its first item */
};

/* `callee` is an entry of the costs' table of that name. */
void line_callees_add(struct line_callees *callees, const struct line_costs *costs,
                      const struct entry *callee);
/* Call this between adding and asking. No cost will exceed the totals. */
void line_callees_finish(struct line_callees *callees, const struct profile *profile,
                         const cost_t *totals, size_t metric);
struct callee_list line_callees_of(const struct line_callees *callees, uint32_t file,
                                   uint64_t line);
void line_callees_release(struct line_callees *callees);

#endif
