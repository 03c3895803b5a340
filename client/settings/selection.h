/* SPDX-License-Identifier: MIT */
/* Settings made ready for use: as rules, and with patterns that can be matched against a name. */
#ifndef ALGPROF_CLIENT_SETTINGS_SELECTION_H
#define ALGPROF_CLIENT_SETTINGS_SELECTION_H

#include "client/settings/pattern.h"
#include "client/settings/settings.h"
#include "intervals/rules.h"

/* Owns its members. One thread at a time may use it. */
struct algprof_selection {
    char *text;                        /* the settings, in canonical form */
    struct algprof_rules *rules;       /* with their packed form */
    struct algprof_pattern **patterns; /* for each selector; NULL for an incident */
    uint8_t *matches;
    bool gave_up; /* PCRE2 gave up on some name, and the user has been warned */
};

/* calloc and free. */
extern const struct algprof_allocator algprof_heap;

/* NULL without memory. */
struct algprof_selection *algprof_selection_new(const struct algprof_settings *settings);
void algprof_selection_free(struct algprof_selection *selection);

/* A further copy of the rules, from algprof_heap, for a controller to own. NULL without memory. */
struct algprof_rules *algprof_selection_copy_rules(const struct algprof_selection *selection);

/*
 * The bits for algprof_controller_set_matches(), valid until the next call. A pattern on which
 * PCRE2 gives up does not match; `warn` is called the first time.
 */
const uint8_t *algprof_selection_match(struct algprof_selection *selection, const char *component,
                                       void (*warn)(const char *message));

#endif
