/* SPDX-License-Identifier: MIT */
/* The parts of a run that a report's page can show: the whole, and then each component. */
#ifndef ALGPROF_CLI_HTML_SCOPES_H
#define ALGPROF_CLI_HTML_SCOPES_H

#include "analysis/views/view.h"
#include "cli/html/page.h"

#define SCOPE_WHOLE 0U

struct scope {
    uint32_t component;
    const cost_t *totals;
    json_t *summary; /* the page's */
};

/* What the writers of a report's tables share. */
struct scopes {
    struct html_page *page;
    const struct profile *profile;
    struct view *components;
    struct scope *items;
    size_t count;
    struct table symbol_ids;
    json_t *symbols;
};

/* Adds the scopes to the page, from a view by component. They borrow both. */
void scopes_start(struct scopes *scopes, struct html_page *page, struct view *components);
void scopes_release(struct scopes *scopes);

/* The row of the page's symbols for a function, or for a frame that is not code. */
uint32_t scopes_function_symbol(struct scopes *scopes, uint32_t function);
uint32_t scopes_node_symbol(struct scopes *scopes, const char *name);

/* One of the profile's tables, by scope, so that a scope takes time only for its own entries. */
struct slices {
    const struct profile *profile;
    const struct table *table;
    struct slice {
        uint32_t *entries;
        size_t count;
    } * by_scope;
    size_t count;
};

struct slices slices_of(const struct scopes *scopes, enum dimension dimension);
/* The same for any table whose groups are components. It is borrowed. */
struct slices slices_of_table(const struct scopes *scopes, const struct table *table);
/* A copy of a scope's entries, which may add up the components. The caller releases it. */
struct table slices_table(const struct slices *slices, size_t scope, bool merges_components);
/* How many entries each component may keep, if together they may keep `limit`. */
size_t slices_quota(const struct slices *slices, size_t limit);
void slices_release(struct slices *slices);

#endif
