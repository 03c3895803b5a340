/* SPDX-License-Identifier: MIT */
/* The message about a selector that never matched. */
#ifndef ALGPROF_INTERVALS_UNMATCHED_H
#define ALGPROF_INTERVALS_UNMATCHED_H

#include <stddef.h>

#include "intervals/rules.h"

/* A (component, hook) that a job reported; an incident has the hook "incident". */
struct algprof_seen_name {
    const char *component;
    const char *hook;
};

/*
 * Writes a warning that suggests the nearest of the names seen or, for an end point, a note that
 * the interval ran to the end. The text is cut to fit `size`, and always terminated.
 */
void algprof_unmatched_message(char *message, size_t size, struct algprof_selector selector,
                               const struct algprof_seen_name *seen, size_t seen_count);

#endif
