/* SPDX-License-Identifier: MIT */
#include "history/regress/comparable.h"

#include <stdlib.h>

#include "analysis/diff/setup.h"
#include "base/text.h"
#include "dumps/format.h"

static bool is_tolerated(const struct rules *rules, const char *key)
{
    return names_find(&rules->tolerated, key) != NOT_FOUND;
}

/* Anything else changes with a build directory or an upgrade, and the costs mean the same. */
static bool is_obstacle(const struct rules *rules, const struct setup_difference *difference)
{
    if (is_tolerated(rules, difference->key))
        return false;
    if (difference->is_setting)
        return !is_tolerated(rules, SETUP_SETTINGS);
    return rules_key_is_of_caches(difference->key) || text_equal(difference->key, FORMAT_MODE);
}

static bool simulates_caches(const struct sample *sample)
{
    return names_find(&sample->outline.metrics, "D1mr") != NOT_FOUND;
}

static const char *noun_for(const struct setup_difference *difference)
{
    const char *key = difference->key;
    if (difference->is_setting)
        return "the setting ";
    return text_equal(key, "I1") || text_equal(key, "D1") || text_equal(key, "LL")
               ? "the geometry of the cache "
               : "";
}

static void compare_setup(struct comparison *comparison, const struct sample *old,
                          const struct sample *new, const struct rules *rules)
{
    struct setup_differences setup;
    setup_compare(&setup, (const struct profile *[]){&old->outline, &new->outline});
    for (size_t i = 0; i < setup.count; i++) {
        const struct setup_difference *item = &setup.items[i];
        /* A simulator changes no other metric, and the metrics are compared by themselves. */
        if (text_equal(item->key, "metrics") ||
            (rules_key_is_of_caches(item->key) && simulates_caches(old) != simulates_caches(new)))
            continue;
        names_add_format(is_obstacle(rules, item) ? &comparison->obstacles : &comparison->remarks,
                         "%s%s was %s and is %s", noun_for(item), item->key, item->values[OLD],
                         item->values[NEW]);
    }
    setup_differences_release(&setup);
}

static void compare_metrics(struct comparison *comparison, const struct sample *old,
                            const struct sample *new, const struct rules *rules)
{
    const struct names *metrics = &old->outline.metrics;
    struct names missing = {0};
    for (size_t i = 0; i < metrics->count; i++) {
        if (names_find(&new->outline.metrics, metrics->texts[i]) == NOT_FOUND)
            names_add(&missing, metrics->texts[i]);
    }
    char *list = names_join(&missing, " ");
    if (missing.count > 0)
        names_add_format(is_tolerated(rules, "metrics") ? &comparison->remarks
                                                        : &comparison->obstacles,
                         "the run lacks the metric%s %s", text_plural(missing.count), list);
    if (missing.count == metrics->count)
        names_add_format(&comparison->obstacles, "the two share no metric");
    free(list);
    names_release(&missing);
}

bool comparison_make(struct comparison *comparison, const struct sample *old,
                     const struct sample *new, const struct rules *rules)
{
    struct names *obstacles = &comparison->obstacles;
    *comparison = (struct comparison){0};
    if (old->outline.incomplete)
        names_add_format(obstacles, "the baseline was cut short or is incomplete");
    compare_setup(comparison, old, new, rules);
    compare_metrics(comparison, old, new, rules);
    /* A run without any cost is better described by what vanished. */
    if ((old->events == 0) != (new->events == 0) && new->costs.count > 0)
        names_add_format(obstacles, "only the %s has events",
                         old->events == 0 ? "run" : "baseline");
    return obstacles->count == 0;
}

void comparison_release(struct comparison *comparison)
{
    names_release(&comparison->obstacles);
    names_release(&comparison->remarks);
}

static bool are_comparable(const struct sample *old, const struct sample *new,
                           const struct rules *rules)
{
    struct comparison comparison;
    bool are = comparison_make(&comparison, old, new, rules);
    comparison_release(&comparison);
    return are;
}

bool comparison_admits(const struct sample *reference, const struct sample *sample,
                       const struct sample *run, const struct rules *rules)
{
    return sample == reference ||
           (!sample->has_other_events && are_comparable(reference, sample, rules) &&
            are_comparable(sample, run, rules));
}
