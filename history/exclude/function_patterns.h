/* SPDX-License-Identifier: MIT */
/* Which functions a rule's Exclude means. They are named much as for `algprof run --function`. */
#ifndef ALGPROF_HISTORY_EXCLUDE_FUNCTION_PATTERNS_H
#define ALGPROF_HISTORY_EXCLUDE_FUNCTION_PATTERNS_H

#include "history/regress/rules.h"

struct function_patterns {
    struct function_pattern *items;
    size_t count;
    /* The answers so far, since one trial has much the same functions as the next. */
    struct names functions;
    bool *matches; /* by function, and then by pattern */
};

/* Borrows the patterns. */
void function_patterns_init(struct function_patterns *patterns, const struct patterns *written);
void function_patterns_release(struct function_patterns *patterns);

/* For each pattern, whether it means this function. Valid until the next call. */
const bool *function_patterns_match(struct function_patterns *patterns, struct function function);
/* For each of the profile's functions, whether any pattern means it. The caller frees the array. */
bool *function_patterns_select(struct function_patterns *patterns, const struct profile *profile);

#endif
