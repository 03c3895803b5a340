/* SPDX-License-Identifier: MIT */
/* Settings in the form that the controller needs: checked, split into points, patterns numbered. */
#ifndef ALGPROF_INTERVALS_RULES_H
#define ALGPROF_INTERVALS_RULES_H

#include <stdbool.h>
#include <stddef.h>

#include "nolibc/allocator.h"

struct algprof_rules;

/* Anything in the settings that names a component or an incident, and so can fail to match. */
enum algprof_selector_kind {
    ALGPROF_SELECTOR_ALGORITHM, /* an entry of ProfiledAlgs */
    ALGPROF_SELECTOR_START,     /* the first or only point of an interval */
    ALGPROF_SELECTOR_END,       /* its second point */
    ALGPROF_SELECTOR_INCIDENT,  /* an entry of DumpAfterIncident */
};

struct algprof_selector {
    enum algprof_selector_kind kind;
    const char *text; /* as the user wrote it */
};

/* Reads the packed form, in which rules travel to the tool. Trusts no byte: NULL if malformed. */
struct algprof_rules *algprof_rules_unpack(const struct algprof_allocator *allocator,
                                           const void *packed, size_t size);
void algprof_rules_free(const struct algprof_allocator *allocator, struct algprof_rules *rules);

size_t algprof_rules_matches_size(const struct algprof_rules *rules);
size_t algprof_rules_interval_count(const struct algprof_rules *rules);
const char *algprof_rules_interval_text(const struct algprof_rules *rules, size_t interval);
bool algprof_rules_dump_each_event(const struct algprof_rules *rules);
bool algprof_rules_all_threads(const struct algprof_rules *rules);
/* An interval's end selector, if it has one, comes straight after its start selector. */
size_t algprof_rules_selector_count(const struct algprof_rules *rules);
struct algprof_selector algprof_rules_selector(const struct algprof_rules *rules, size_t index);
/* "algorithm", "start", "end" or "incident". */
const char *algprof_selector_kind_name(enum algprof_selector_kind kind);

#endif
