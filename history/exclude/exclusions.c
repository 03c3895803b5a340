/* SPDX-License-Identifier: MIT */
#include "history/exclude/exclusions.h"

#include <stdlib.h>

#include "analysis/names/short_name.h"
#include "analysis/names/source_terms.h"
#include "base/text.h"
#include "dumps/model/paths.h"
#include "history/exclude/excluded_parts.h"
#include "history/regress/comparable.h"

void exclusions_init(struct exclusions *exclusions, const struct rules *rules)
{
    *exclusions = (struct exclusions){.rules = rules};
    for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        struct exclusion exclusion = {.rule = rule};
        function_patterns_init(&exclusion.patterns, &rule->excluded);
        if (exclusion.patterns.count > 0)
            APPEND(exclusions->items, exclusions->count, exclusion);
    }
}

void exclusions_release(struct exclusions *exclusions)
{
    for (size_t i = 0; i < exclusions->count; i++)
        function_patterns_release(&exclusions->items[i].patterns);
    free(exclusions->items);
}

static struct excluded_costs find_costs(struct exclusion *exclusion, const struct profile *profile,
                                        enum exclusion_method method)
{
    struct excluded_costs excluded;
    bool *is_selected = function_patterns_select(&exclusion->patterns, profile);
    excluded_costs_find(&excluded, profile, is_selected, method);
    free(is_selected);
    return excluded;
}

static void note_rule(const struct exclusions *exclusions, const struct exclusion *exclusion,
                      struct verdict *verdict, char *sentence)
{
    verdict_note(verdict, "%s:%zu: this rule's Exclude %s", exclusions->rules->file,
                 exclusion->rule->line, sentence);
    free(sentence);
}

static char *describe_unmatched(const char *pattern, const struct profile *run)
{
    struct names names = {0};
    for (uint32_t i = 0; i < run->function_ids.count; i++) {
        if (function_is_code(profile_function(run, i)))
            names_take(&names, spoken_name(profile_function(run, i).name));
    }
    char *sentence = text_format("'%s' matches no function of the run; the nearest is %s", pattern,
                                 rules_nearest_name(pattern, &names));
    names_release(&names);
    return sentence;
}

static bool means(struct exclusion *exclusion, size_t pattern, const struct profile *profile,
                  uint32_t number)
{
    struct function function = profile_function(profile, number);
    return function_is_code(function) &&
           function_patterns_match(&exclusion->patterns, function)[pattern];
}

/* Why the pattern leaves nothing out of the run, or NULL if it does. The caller frees it. */
static char *explain_idle(struct exclusion *exclusion, size_t pattern, const struct profile *run,
                          const struct excluded_costs *excluded)
{
    const char *text = exclusion->rule->excluded.texts.texts[pattern];
    const char *reason = NULL;
    for (uint32_t i = 0; i < run->function_ids.count; i++) {
        if (!means(exclusion, pattern, run, i))
            continue;
        if (excluded->was_inside[i])
            return NULL;
        reason = "it is not called inside any component";
    }
    if (reason == NULL)
        return describe_unmatched(text, run);
    for (uint32_t i = 0; excluded->entries == NULL && i < run->frames.count; i++) {
        struct frame frame = frame_at(run, i);
        if (frame.is_inlined && means(exclusion, pattern, run, frame.function))
            reason = "it is inlined";
    }
    return text_format("'%s' leaves nothing out, since %s", text, reason);
}

static void note_idle_patterns(const struct exclusions *exclusions, struct exclusion *exclusion,
                               const struct profile *run, const struct excluded_costs *excluded,
                               struct verdict *verdict)
{
    for (size_t i = 0; i < exclusion->patterns.count; i++) {
        char *sentence = explain_idle(exclusion, i, run, excluded);
        if (sentence != NULL)
            note_rule(exclusions, exclusion, verdict, sentence);
    }
}

struct measuring {
    struct exclusions *exclusions;
    struct samples *samples;
    struct store *store;
    struct verdict *verdict;
    bool lacks_paths; /* some sample does, so that all must be measured again */
    bool may_write;
};

/* Says all that the result depends on. The caller frees it. */
static char *cache_key(const struct measuring *measuring, const struct exclusion *exclusion)
{
    char *patterns = names_join(&exclusion->rule->excluded.texts, "\n");
    char *key = text_format("exclude %d\n%s", measuring->exclusions->method, patterns);
    free(patterns);
    return key;
}

static void measure_profile(struct measuring *measuring, struct sample *sample,
                            const struct profile *profile)
{
    struct exclusions *exclusions = measuring->exclusions;
    table_clear(&sample->excluded);
    measuring->lacks_paths =
        exclusions->method == EXCLUDE_BY_PATHS && !excluded_costs_can_use_paths(profile);
    for (size_t i = 0; i < exclusions->count && !measuring->lacks_paths; i++) {
        struct exclusion *exclusion = &exclusions->items[i];
        struct excluded_costs excluded = find_costs(exclusion, profile, exclusions->method);
        struct buffer parts = {0};
        excluded_parts_write(&parts, profile, &excluded);
        excluded_parts_read(&parts, measuring->samples, sample, exclusion->rule);
        if (sample == samples_run(measuring->samples))
            note_idle_patterns(exclusions, exclusion, profile, &excluded, measuring->verdict);
        /* Whoever may only read the database gets the same verdict, but more slowly. */
        char *key = cache_key(measuring, exclusion);
        if (sample->trial != 0 && measuring->may_write)
            measuring->may_write = store_write_cache(measuring->store, sample->trial, key, &parts);
        free(key);
        free(parts.bytes);
        excluded_costs_release(&excluded);
    }
}

/* False unless the database has the results of all the rules. */
static bool read_cache(struct measuring *measuring, struct sample *sample)
{
    bool has_all = true;
    table_clear(&sample->excluded);
    for (size_t i = 0; i < measuring->exclusions->count && has_all; i++) {
        const struct exclusion *exclusion = &measuring->exclusions->items[i];
        struct buffer parts = {0};
        char *key = cache_key(measuring, exclusion);
        has_all = store_read_cache(measuring->store, sample->trial, key, &parts) &&
                  excluded_parts_read(&parts, measuring->samples, sample, exclusion->rule);
        free(key);
        free(parts.bytes);
    }
    return has_all;
}

static bool measure_trial(struct measuring *measuring, struct sample *sample)
{
    if (read_cache(measuring, sample))
        return true;
    enum dimension needed = measuring->exclusions->method == EXCLUDE_BY_PATHS ? BY_PATH : BY_CALL;
    struct profile profile;
    profile_init(&profile, (struct profile_scope){DIMENSION_BIT(needed), .pools_none = true});
    bool ok = store_load(measuring->store, sample->trial, &profile);
    if (ok) {
        source_terms_apply(&profile);
        measure_profile(measuring, sample, &profile);
    }
    profile_release(&profile);
    return ok;
}

static bool measure_all(struct measuring *measuring, enum exclusion_method method)
{
    struct sample *reference = samples_reference(measuring->samples);
    struct sample *run = samples_run(measuring->samples);
    measuring->exclusions->method = method;
    measuring->lacks_paths = false;
    for (struct sample *sample = reference; sample <= run && !measuring->lacks_paths; sample++) {
        if (sample->profile != NULL)
            measure_profile(measuring, sample, sample->profile);
        else if (comparison_admits(reference, sample, run, measuring->exclusions->rules) &&
                 !measure_trial(measuring, sample))
            return false;
    }
    return true;
}

static void note_estimates(const struct measuring *measuring)
{
    const struct profile *run = samples_run(measuring->samples)->profile;
    if (measuring->exclusions->method == EXCLUDE_BY_CALLS)
        verdict_note(measuring->verdict,
                     "Exclude goes by the costs of calls, and sees no inlined function, since %s",
                     excluded_costs_can_use_paths(run)
                         ? "the baseline lacks exact call paths; a new baseline would have them"
                         : "the run lacks exact call paths");
    if (measuring->verdict->events_differ)
        verdict_note(measuring->verdict, "what Exclude leaves out is not known for each event, so "
                                         "only growth that cannot be in it is a regression");
}

bool exclusions_measure(struct exclusions *exclusions, struct samples *samples, struct store *store,
                        struct verdict *verdict)
{
    const struct profile *run = samples_run(samples)->profile;
    if (exclusions->count == 0 || run->costs[BY_FUNCTION].count == 0)
        return true;
    if (profile_is_native(run)) {
        for (size_t i = 0; i < exclusions->count; i++)
            note_rule(exclusions, &exclusions->items[i], verdict,
                      text_copy("leaves nothing out, since a native run knows no functions"));
        return true;
    }
    struct measuring measuring = {exclusions,
                                  samples,
                                  store,
                                  verdict,
                                  .lacks_paths = !excluded_costs_can_use_paths(run),
                                  .may_write = true};
    bool ok = measuring.lacks_paths || measure_all(&measuring, EXCLUDE_BY_PATHS);
    if (ok && measuring.lacks_paths)
        ok = measure_all(&measuring, EXCLUDE_BY_CALLS);
    note_estimates(&measuring);
    return ok;
}

/* For each component, a bit for each metric in which this rule's Exclude holds. */
static uint64_t *find_metrics(const struct exclusions *exclusions, const struct rule *rule,
                              const struct profile *profile)
{
    uint64_t *masks = memory_zeroed(profile->component_ids.count, sizeof *masks);
    for (size_t i = 0; i < profile->component_ids.count; i++) {
        const char *label =
            samples_is_whole(profile) ? VERDICT_WHOLE : profile->components[i].label;
        for (size_t metric = 0; metric < profile->metrics.count; metric++) {
            struct limits limits =
                rules_limits(exclusions->rules, label, profile->metrics.texts[metric]);
            masks[i] |= (uint64_t)(limits.excluding == rule) << metric;
        }
    }
    return masks;
}

void exclusions_remove(struct exclusions *exclusions, struct profile *profile)
{
    for (size_t i = 0; i < exclusions->count && !profile_is_native(profile); i++) {
        struct exclusion *exclusion = &exclusions->items[i];
        struct excluded_costs excluded = find_costs(exclusion, profile, exclusions->method);
        uint64_t *metrics = find_metrics(exclusions, exclusion->rule, profile);
        excluded_costs_remove(&excluded, profile, metrics);
        free(metrics);
        excluded_costs_release(&excluded);
    }
}
