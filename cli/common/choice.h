/* SPDX-License-Identifier: MIT */
/* The processes, events and components that the user chose to merge. */
#ifndef ALGPROF_CLI_COMMON_CHOICE_H
#define ALGPROF_CLI_COMMON_CHOICE_H

#include "cli/common/query.h"
#include "client/settings/settings.h"
#include "dumps/run/dump_filter.h"
#include "dumps/run/io_trace.h"

struct choice {
    struct dump_filter filter;
    struct algprof_settings settings; /* for its list of events */
    struct names components;

    /* After choice_load_traces(). The subjects are the profile's numbers. */
    struct table traced_processes;
    struct table traced_components;
};

void choice_init(struct choice *choice);
void choice_release(struct choice *choice);

/* The `take` functions of options whose values are lists. Their place is a choice. */
int choice_take_processes(void *place, const struct given_option *given);
int choice_take_events(void *place, const struct given_option *given);

/* As query_load(), with only what was chosen, and every component kept apart. */
bool choice_load(struct choice *choice, const struct query *query, struct profile *profile,
                 unsigned dimensions, const char *const *paths, size_t path_count);

static inline bool choice_has_events(const struct choice *choice)
{
    return choice->filter.wants_event != NULL;
}

/* As query_load(), with only the chosen events. If `needs_dumps` is false, the scope asks only for
 * what the journals have by event: components, events and processes. */
bool choice_load_events(struct choice *choice, const struct query *query, struct profile *profile,
                        struct profile_scope scope, bool needs_dumps, const char *const *paths,
                        size_t path_count);

/* As choice_load() for I/O traces, of which single operations can be chosen. */
bool choice_load_traces(struct choice *choice, const struct query *query, struct profile *profile,
                        const char *const *paths, size_t path_count);
bool choice_wants_operation(void *choice, uint32_t process, const struct io_operation *operation);

#endif
