/* SPDX-License-Identifier: MIT */
/* The rules file: how much each component may grow in each metric, and whom to tell. */
#ifndef ALGPROF_HISTORY_REGRESS_RULES_H
#define ALGPROF_HISTORY_REGRESS_RULES_H

#include "analysis/diff/event_weights.h"
#include "client/settings/settings.h"
#include "history/alerts/alerts.h"

enum {
    RULES_DEFAULT_HISTORY = 100,
    RULES_DEFAULT_PERCENT = 2, /* for counts */
};

enum rule_key {
    RULE_RELATIVE,
    RULE_ABSOLUTE,
    RULE_FLOOR,
    RULE_CREEP,
    RULE_NOISY,
    RULE_IGNORE,
    RULE_OPTIONAL,
    RULE_KEY_COUNT,
    /* These are lists of patterns, and have no place in `values`. */
    RULE_COMPONENT = RULE_KEY_COUNT,
    RULE_METRIC,
    RULE_EXCLUDE,
};

/* As a file spells them. NULL follows the last. */
extern const char *const rule_key_names[];

static inline bool rule_key_is_percent(enum rule_key key)
{
    return key == RULE_RELATIVE || key == RULE_CREEP;
}

static inline bool rule_key_is_switch(enum rule_key key)
{
    return key >= RULE_NOISY;
}

/* A limit that is off is infinite, and a switch is 0 or 1. */
struct limits {
    bool has[RULE_KEY_COUNT];
    amount_t values[RULE_KEY_COUNT];
    bool names_metric;            /* some rule that matches has a Metric */
    const struct rule *excluding; /* the one whose Exclude holds, or NULL if nothing is excluded */
};

/* Matches whatever any of them does. No Component or Metric at all matches everything. */
struct patterns {
    struct names texts;
    struct names sources; /* what was compiled */
    struct algprof_pattern **compiled;
};

struct rule {
    char *name; /* or "" */
    size_t line;
    struct patterns components;
    struct patterns metrics;
    struct patterns excluded; /* of functions */
    bool has_exclude;         /* an empty list undoes that of an earlier rule */
    struct limits limits;
};

/* Owns all that it points to. */
struct rules {
    char *file; /* or NULL */
    struct rule *items;
    size_t count;
    size_t history;         /* how many of the newest trials are read */
    struct names tolerated; /* differences in the set-up that leave runs comparable */
    struct alert_settings alerts;
};

/* Sets the defaults. Release the rules whether or not reading succeeds. */
void rules_init(struct rules *rules);
bool rules_read_file(struct rules *rules, const char *path, struct algprof_settings_error *error);
bool rules_read(struct rules *rules, const char *name, const void *bytes, size_t size,
                struct algprof_settings_error *error);
void rules_release(struct rules *rules);

/* The rules as INI text that reads back the same, without the alerts. The caller frees it. */
char *rules_format(const struct rules *rules);

/* What the matching rules say; for each key the last one holds. `component` is Name.hook. */
struct limits rules_limits(const struct rules *rules, const char *component, const char *metric);
/* Adds a sentence for each pattern of RULE_COMPONENT or RULE_METRIC that matches none of these. */
void rules_find_unmatched(const struct rules *rules, enum rule_key key, const struct names *names,
                          struct names *sentences);

/* The one that the pattern was most likely meant for, or "" if there are none. */
const char *rules_nearest_name(const char *pattern, const struct names *names);

/* Whether this key of a run's set-up describes the simulated caches. */
bool rules_key_is_of_caches(const char *key);

#endif
