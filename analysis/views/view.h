/* SPDX-License-Identifier: MIT */
/*
 * A view: a profile's costs as rows of one kind. Self costs sum to the totals, except by interval,
 * and no inclusive cost exceeds them. A view borrows its profile, and does no I/O.
 */
#ifndef ALGPROF_ANALYSIS_VIEWS_VIEW_H
#define ALGPROF_ANALYSIS_VIEWS_VIEW_H

#include "analysis/lines/line_callees.h"
#include "analysis/views/spread.h"
#include "dumps/model/profile.h"

enum {
    ROW_MAX_FIELDS = 6
};

enum view_sort {
    SORT_BY_SELF,
    SORT_BY_INCLUSIVE,
    SORT_BY_CALLS,
};

struct balance;
struct view;

/* A further fact about a row: a text, or else a number. */
struct field {
    const char *text;
    uint64_t number;
    bool is_absent; /* and the text is "" */
};

/* Valid until the view's next row is asked for. */
struct row {
    const char *name;
    uint64_t calls;
    const cost_t *self;
    const cost_t *inclusive;
    struct field fields[ROW_MAX_FIELDS]; /* named by the kind */
    const struct spread *spread;         /* NULL unless this is a component that had events */
    const char *costliest_process;       /* that of the spread's costliest event */
    const struct io_pattern *pattern;    /* NULL unless this is a file */
    struct callee_list callees;          /* empty unless this is a line */
};

struct view_kind {
    const char *name;
    const char *help;
    enum dimension dimension;
    bool has_inclusive; /* otherwise it repeats the self cost */
    bool in_order;      /* rows follow their keys, not their cost */
    enum io_wish io;    /* for the scope of a profile that is loaded for this view alone */
    const char *fields[ROW_MAX_FIELDS + 1];
    /* Turns a key of the dimension into a row's. False leaves the entry out. NULL keeps all. */
    bool (*regroup)(const struct profile *profile, struct key *key);
    void (*describe)(struct view *view, struct key key, struct row *row);
};

extern const struct view_kind view_kinds[];
extern const size_t view_kind_count;

/* NULL if there is none. */
const struct view_kind *view_kind_named(const char *name);
/* The dimensions that a profile's scope needs for this view. */
unsigned view_kind_dimensions(const struct view_kind *kind);

/* For a kind whose subjects are functions, and whose fields start with "object" and "file". */
void view_describe_function(struct view *view, struct key key, struct row *row);

struct view {
    const struct profile *profile;
    const struct view_kind *kind;
    size_t metric;       /* the one that orders the rows */
    enum view_sort sort; /* what view_sort_by_cost() goes by; the caller may set it */
    cost_t totals[PROFILE_MAX_METRICS];
    size_t count;
    bool events_exceed_dumps;      /* so the costs by event were left out */
    const char *function;          /* whose callers or callees the rows are, or NULL */
    const struct names *overloads; /* the full names that it stands for. The caller sets both */
    bool shortens_names;           /* of functions, in text; the caller may set it */
    const struct balance *balance; /* shown with the rows if the caller sets it. Borrowed */

    bool by_full_name; /* how the scope's text selects components */
    bool has_several_hosts;
    bool has_shared_ranks; /* some MPI rank has several processes */
    struct table rows;
    uint32_t *order;
    struct spreads spreads;
    struct io_patterns patterns; /* by the keys of the rows */
    struct table lines;          /* stands in for BY_LINE */
    struct line_callees callees;
    char *texts[2]; /* of the latest row */
};

/* Whether the scope's text, if any, means a component that the profile has costs or calls for. */
bool view_finds_component(const struct profile *profile);

/* Narrows to the self cost of the scope's component, if it names one. */
void view_build(struct view *view, const struct profile *profile, const struct view_kind *kind,
                size_t metric);
/* The same from a table that stands in for that of the kind's dimension. */
void view_build_from(struct view *view, const struct profile *profile, const struct view_kind *kind,
                     const struct table *costs, size_t metric);
/* The view by line, from costs that the caller has built. */
void view_build_lines(struct view *view, const struct profile *profile,
                      const struct line_costs *costs, size_t metric);
/* The table that view_build() made the rows from. */
const struct table *view_entries(const struct view *view);
/* Puts the costliest first, also where rows follow their keys. */
void view_sort_by_cost(struct view *view);
/* Of a view with I/O: puts first the rows that moved most bytes, then those with most calls. */
void view_sort_by_traffic(struct view *view);
struct row view_row(struct view *view, size_t index);
/* Turns the key of one of the profile's entries into that of its row. False if it is in none. */
bool view_row_key(const struct view *view, const struct entry *entry, struct key *key);
/* The name and fields of the row with this key, which last as long as view_row()'s. */
struct row view_describe(struct view *view, struct key key);
/* Whether the view has the costs of this `group`. */
bool view_selects(const struct view *view, uint32_t group);
/* Whether its inclusive costs merely repeat the self costs. */
bool view_repeats_self(const struct view *view);
void view_release(struct view *view);

#endif
