/* SPDX-License-Identifier: MIT */
#include "history/regress/rules.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "client/settings/pattern.h"
#include "history/regress/metric_kinds.h"
#include "nolibc/text.h"

const char *const rule_key_names[] = {
    "Relative", "Absolute",  "Floor",  "Creep",   "Noisy", "Ignore",
    "Optional", "Component", "Metric", "Exclude", NULL,
};

void rules_init(struct rules *rules)
{
    *rules = (struct rules){.history = RULES_DEFAULT_HISTORY};
}

static void release_patterns(struct patterns *patterns)
{
    for (size_t i = 0; i < patterns->texts.count; i++)
        algprof_pattern_free(patterns->compiled[i]);
    free(patterns->compiled);
    names_release(&patterns->texts);
    names_release(&patterns->sources);
}

void rules_release(struct rules *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        release_patterns(&rules->items[i].components);
        release_patterns(&rules->items[i].metrics);
        release_patterns(&rules->items[i].excluded);
        free(rules->items[i].name);
    }
    free(rules->items);
    free(rules->file);
    names_release(&rules->tolerated);
    alerts_release(&rules->alerts);
}

typedef bool matcher(const struct patterns *patterns, size_t index, const char *name);

/* A name stands for itself too, since "(none)" and "Time_(10ns)" do not as patterns. */
static bool matches_name(const struct patterns *patterns, size_t index, const char *name)
{
    return text_equal(patterns->texts.texts[index], name) ||
           algprof_pattern_match(patterns->compiled[index], name) > 0;
}

/* No two metrics differ only in case. */
static bool matches_metric(const struct patterns *patterns, size_t index, const char *name)
{
    return algprof_text_equal_any_case(patterns->texts.texts[index], name) ||
           matches_name(patterns, index, name);
}

static bool matches_component(const struct patterns *patterns, size_t index, const char *label)
{
    const char *dot = strrchr(label, '.');
    char *name = dot != NULL ? text_format("%.*s", (int)(dot - label), label) : NULL;
    bool matches = matches_name(patterns, index, label) ||
                   (name != NULL && matches_name(patterns, index, name));
    free(name);
    return matches;
}

static bool selects(const struct patterns *patterns, matcher *matches, const char *name)
{
    for (size_t i = 0; i < patterns->texts.count; i++) {
        if (matches(patterns, i, name))
            return true;
    }
    return patterns->texts.count == 0;
}

static bool matches_any(const struct patterns *patterns, size_t index, matcher *matches,
                        const struct names *names)
{
    size_t tried = 0;
    while (tried < names->count && !matches(patterns, index, names->texts[tried]))
        tried++;
    return tried < names->count;
}

/* A pattern for a component may leave out the hook. */
static unsigned distance_to(const char *pattern, const char *name)
{
    char *with_hook = text_format("%s.execute", pattern);
    unsigned whole = algprof_text_distance(pattern, name);
    unsigned hooked = algprof_text_distance(with_hook, name);
    free(with_hook);
    return whole < hooked ? whole : hooked;
}

const char *rules_nearest_name(const char *pattern, const struct names *names)
{
    const char *nearest = "";
    unsigned least = UINT_MAX;
    for (size_t i = 0; i < names->count; i++) {
        unsigned distance = distance_to(pattern, names->texts[i]);
        if (distance < least) {
            least = distance;
            nearest = names->texts[i];
        }
    }
    return nearest;
}

void rules_find_unmatched(const struct rules *rules, enum rule_key key, const struct names *names,
                          struct names *sentences)
{
    bool of_metrics = key == RULE_METRIC;
    for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        const struct patterns *patterns = of_metrics ? &rule->metrics : &rule->components;
        if (!of_metrics && rule->limits.values[RULE_OPTIONAL] != 0)
            continue;
        for (size_t i = 0; i < patterns->texts.count; i++) {
            const char *pattern = patterns->texts.texts[i];
            if (matches_any(patterns, i, of_metrics ? matches_metric : matches_component, names))
                continue;
            names_add_format(sentences, "%s:%zu: this rule's '%s' matches no %s; the nearest is %s",
                             rules->file, rule->line, pattern, of_metrics ? "metric" : "component",
                             rules_nearest_name(pattern, names));
        }
    }
}

bool rules_key_is_of_caches(const char *key)
{
    return text_equal(key, "I1") || text_equal(key, "D1") || text_equal(key, "LL") ||
           text_after(key, "cache-") != NULL;
}

struct limits rules_limits(const struct rules *rules, const char *component, const char *metric)
{
    struct limits limits = {.values[RULE_IGNORE] = metric_is_judged_only_if_named(metric)};
    for (size_t i = 0; i < rules->count; i++) {
        const struct rule *rule = &rules->items[i];
        if (!selects(&rule->metrics, matches_metric, metric) ||
            !selects(&rule->components, matches_component, component))
            continue;
        limits.names_metric |= rule->metrics.texts.count > 0;
        if (rule->metrics.texts.count > 0 && !limits.has[RULE_IGNORE])
            limits.values[RULE_IGNORE] = 0;
        if (rule->has_exclude)
            limits.excluding = rule->excluded.texts.count > 0 ? rule : NULL;
        for (enum rule_key key = 0; key < RULE_KEY_COUNT; key++) {
            if (rule->limits.has[key]) {
                limits.has[key] = true;
                limits.values[key] = rule->limits.values[key];
            }
        }
    }
    return limits;
}

static void write_list(FILE *stream, const char *key, const struct names *items)
{
    if (items->count == 0)
        return;
    fprintf(stream, "%s = [", key);
    for (size_t i = 0; i < items->count; i++) {
        fputs(i > 0 ? ", \"" : "\"", stream);
        for (const char *c = items->texts[i]; *c != '\0'; c++)
            fprintf(stream, *c == '\\' || *c == '"' ? "\\%c" : "%c", *c);
        fputc('"', stream);
    }
    fputs("]\n", stream);
}

static void write_rule(FILE *stream, const struct rule *rule)
{
    fprintf(stream, "\n[rule%s%s]\n", rule->name[0] != '\0' ? " " : "", rule->name);
    write_list(stream, rule_key_names[RULE_COMPONENT], &rule->components.texts);
    write_list(stream, rule_key_names[RULE_METRIC], &rule->metrics.texts);
    write_list(stream, rule_key_names[RULE_EXCLUDE], &rule->excluded.texts);
    if (rule->has_exclude && rule->excluded.texts.count == 0)
        fprintf(stream, "%s = []\n", rule_key_names[RULE_EXCLUDE]);
    for (enum rule_key key = 0; key < RULE_KEY_COUNT; key++) {
        amount_t value = rule->limits.values[key];
        if (!rule->limits.has[key])
            continue;
        fprintf(stream, "%s = ", rule_key_names[key]);
        if (rule_key_is_switch(key))
            fputs(value != 0 ? "yes\n" : "no\n", stream);
        else if (isinf(value))
            fputs("off\n", stream);
        else
            fprintf(stream, "%.15Lg%s\n", value, rule_key_is_percent(key) ? "%" : "");
    }
}

char *rules_format(const struct rules *rules)
{
    struct text_stream text;
    FILE *stream = text_stream_open(&text);
    fprintf(stream,
            "[regress]\nHistory = %zu\n"
            "# Where no rule says otherwise, counts may grow by %d%%, and times by their spread.\n",
            rules->history, RULES_DEFAULT_PERCENT);
    write_list(stream, "Tolerate", &rules->tolerated);
    for (size_t i = 0; i < rules->count; i++)
        write_rule(stream, &rules->items[i]);
    return text_stream_close(&text);
}
