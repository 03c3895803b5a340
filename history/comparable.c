/* SPDX-License-Identifier: MIT */
#include "history/comparable.h"

#include <stdlib.h>

#include "analysis/setup.h"
#include "dumps/text.h"
#include "intervals/text.h"

PRINTF_LIKE(2, 3)
static void add(struct names *names, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    names_add_vformat(names, format, arguments);
    va_end(arguments);
}

static bool is_tolerated(const struct rules *rules, const char *key)
{
    /* These change with every build directory and upgrade, and the costs mean the same. */
    static const char *const always[] = {SETUP_COMMAND,  "algprof", "valgrind",      "tau",
                                         "cpu-features", "libc",    "GLIBC_TUNABLES"};
    for (size_t i = 0; i < COUNT_OF(always); i++) {
        if (text_equal(key, always[i]))
            return true;
    }
    for (size_t i = 0; i < rules->tolerated.count; i++) {
        if (algprof_text_equal_any_case(key, rules->tolerated.texts[i]))
            return true;
    }
    return false;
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
        bool is_remark = is_tolerated(rules, item->key) ||
                         (item->is_setting && is_tolerated(rules, SETUP_SETTINGS));
        if (!text_equal(item->key, "metrics"))
            add(is_remark ? &comparison->remarks : &comparison->obstacles, "%s%s was %s and is %s",
                noun_for(item), item->key, item->values[OLD], item->values[NEW]);
    }
    setup_differences_release(&setup);
}

/* Returns how many there are. */
static size_t note_lacking(struct names *notes, const char *who, const struct sample *lacking,
                           const struct sample *having)
{
    const struct names *metrics = &having->outline.metrics;
    struct names missing = {0};
    for (size_t i = 0; i < metrics->count; i++) {
        if (names_find(&lacking->outline.metrics, metrics->texts[i]) == NOT_FOUND)
            names_add(&missing, metrics->texts[i]);
    }
    size_t count = missing.count;
    char *list = names_join(&missing, " ");
    if (count > 0)
        add(notes, "the %s lacks the metric%s %s", who, text_plural(count), list);
    free(list);
    names_release(&missing);
    return count;
}

bool comparison_make(struct comparison *comparison, const struct sample *old,
                     const struct sample *new, const struct rules *rules)
{
    struct names *obstacles = &comparison->obstacles;
    *comparison = (struct comparison){0};
    if (old->outline.incomplete)
        add(obstacles, "the baseline was cut short or is incomplete");
    compare_setup(comparison, old, new, rules);
    note_lacking(is_tolerated(rules, "metrics") ? &comparison->remarks : obstacles, "run", new,
                 old);
    if (note_lacking(&comparison->remarks, "baseline", old, new) == new->outline.metrics.count)
        add(obstacles, "the two share no metric");
    /* A run without any cost is better described by what vanished. */
    if ((old->events == 0) != (new->events == 0) && new->costs.count > 0)
        add(obstacles, "only the %s has events", old->events == 0 ? "run" : "baseline");
    return obstacles->count == 0;
}

void comparison_release(struct comparison *comparison)
{
    names_release(&comparison->obstacles);
    names_release(&comparison->remarks);
}
