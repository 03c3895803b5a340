/* SPDX-License-Identifier: MIT */
#include "cli/commands/diagnose/rerun_options.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/diagnosis/survey.h"
#include "analysis/diagnosis/times/stages.h"
#include "base/text.h"

#define ANY_COMPONENT ".*"

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool is_word(const char *text)
{
    while (is_word_character(*text) && text[1] != '\0')
        text++;
    return is_word_character(*text);
}

/* In hexadecimal, a character means nothing to the settings' syntax either. */
static char *pattern_of(const char *name)
{
    char *pattern = memory_zeroed(strlen(name) + 1, sizeof "\\xNN");
    char *end = pattern;
    for (; *name != '\0'; name++) {
        if (text_after(name, "::") != NULL) {
            end = stpcpy(end, "::");
            name++;
        } else if (is_word_character(*name) || *name == '/' || *name == '-' ||
                   (unsigned char)*name > SCHAR_MAX) {
            *end++ = *name;
        } else {
            end += snprintf(end, sizeof "\\xNN", *name == '.' ? "\\." : "\\x%02x", *name);
        }
    }
    return pattern;
}

static bool can_be_named(const struct component *component)
{
    return component->name[0] != '\0' && is_word(component->hook);
}

/* What part of the suspect's time is in hooks that the settings can name, and in `execute`. */
static void find_parts(const struct diagnosis *diagnosis, const struct suspect *suspect,
                       double *named, double *executed)
{
    const struct time_breakdown *breakdown = diagnosis->breakdown;
    double total = 0;
    *named = *executed = 0;
    for (size_t i = 0; i < breakdown->count; i++) {
        const struct component *component = &breakdown->profile->components[i];
        if (!suspect_covers(diagnosis, suspect, &breakdown->focuses[i]))
            continue;
        double time = focus_time(&breakdown->focuses[i]);
        total += time;
        *named += can_be_named(component) ? time : 0;
        *executed +=
            can_be_named(component) && text_equal(component->hook, HOOK_EXECUTE) ? time : 0;
    }
    *named /= total;
    *executed /= total;
}

enum extent extent_for(const struct diagnosis *diagnosis, const struct suspect *suspect)
{
    double named = 0;
    double executed = 0;
    find_parts(diagnosis, suspect, &named, &executed);
    if (suspect->events.count > 0)
        return executed > 0.5 ? EXTENT_HOOKS : EXTENT_EVENTS;
    return named > 0.5 ? EXTENT_HOOKS : EXTENT_EVERYTHING;
}

static void add_component(struct rerun_options *options, const struct suspect *suspect,
                          const struct component *component)
{
    char *pattern =
        suspect->component == FOCUS_ALL ? text_copy(ANY_COMPONENT) : pattern_of(component->name);
    /* No filter of events applies to an interval. */
    if (suspect->events.count > 0)
        names_add(&options->algorithms, pattern);
    else
        names_add_format(&options->intervals, "%s.%s", pattern, component->hook);
    free(pattern);
}

static void add_windows(struct rerun_options *options, const struct diagnosis *diagnosis,
                        const struct suspect *suspect)
{
    const struct time_breakdown *breakdown = diagnosis->breakdown;
    options->extent = extent_for(diagnosis, suspect);
    for (size_t i = 0; options->extent == EXTENT_HOOKS && i < breakdown->count; i++) {
        const struct component *component = &breakdown->profile->components[i];
        if (can_be_named(component) && suspect_covers(diagnosis, suspect, &breakdown->focuses[i]))
            add_component(options, suspect, component);
    }
    for (size_t i = 0; i < suspect->events.count; i++)
        table_intern(&options->events, (struct key){.detail = suspect->events.numbers[i]});
}

void rerun_options_add(struct rerun_options *options, const struct diagnosis *diagnosis,
                       const struct suspect *suspect)
{
    add_windows(options, diagnosis, suspect);
    /* The dump after the first event holds the initialisation, and shows that it has ended. */
    bool is_over_by_then = suspect->when == WHEN_INITIALISATION &&
                           diagnosis->breakdown->has_events && options->extent == EXTENT_HOOKS;
    if (is_over_by_then)
        table_intern(&options->events, (struct key){.detail = 1});
    options->needs_the_end |= suspect->events.count == 0 && !is_over_by_then;
    bool simulates =
        suspect->why == CPU_BOUND && !(suspect->is_speculative && suspect->component == FOCUS_ALL);
    bool is_io = suspect->why == IO_WAIT || suspect->why == SMALL_IO;
    options->simulates_caches |= simulates;
    options->simulates_branches |= simulates;
    options->counts_divisions |= simulates;
    options->separates_threads |= suspect->why != CPU_BOUND;
    options->records_io |= is_io;
    options->times_system_calls |=
        simulates || is_io || suspect->why == SYNC_WAIT || suspect->why == SLEEPING;
}

static void add_list_setting(struct words *words, const char *key, const struct names *items)
{
    if (items->count == 0)
        return;
    char *list = names_join(items, ",");
    words_add(words, "-s");
    words_add_format(words, "%s=%s", key, list);
    free(list);
}

static void add_window_options(const struct rerun_options *options, struct words *words)
{
    struct names events = {0};
    uint32_t *order = table_order(&options->events);
    for (size_t i = 0; i < options->events.count; i++)
        names_add_format(&events, "%" PRIu64, table_at(&options->events, order[i])->key.detail);
    free(order);
    if (options->extent == EXTENT_EVERYTHING)
        words_add(words, "--instr-atstart=yes");
    add_list_setting(words, "ProfiledAlgs", &options->algorithms);
    add_list_setting(words, "ProfiledIntervals", &options->intervals);
    add_list_setting(words, "ProfiledEvents", &events);
    names_release(&events);
}

static void add_setting(struct words *words, bool is_wanted, const char *setting)
{
    if (is_wanted) {
        words_add(words, "-s");
        words_add(words, setting);
    }
}

static void add_metric_options(const struct rerun_options *options, struct words *words)
{
    if (options->simulates_caches) {
        words_add(words, "--cache-sim=yes");
        words_add(words, "--cache-prefetch=yes");
    }
    if (options->simulates_branches)
        words_add(words, "--branch-sim=yes");
    if (options->counts_divisions)
        words_add(words, "--count-divisions=yes");
    if (options->separates_threads)
        words_add(words, "--separate-threads=yes");
    if (options->times_system_calls)
        words_add(words, "--collect-systime=nsec");
    if (options->records_io)
        words_add(words, "--io");
    /* The file may be a device, or under /usr. */
    add_setting(words, options->records_io, "io.Include=.");
}

void rerun_options_to_words(const struct rerun_options *options, struct words *words)
{
    add_window_options(options, words);
    add_setting(words, options->events.count > 0, "DumpAfterEachEvent=yes");
    add_setting(words, true, "DumpAfterEachInterval=no");
    add_metric_options(options, words);
}

void rerun_options_release(struct rerun_options *options)
{
    names_release(&options->algorithms);
    names_release(&options->intervals);
    table_release(&options->events);
}

void rerun_options_for_finding(const struct diagnosis *diagnosis, const struct finding *finding,
                               struct words *words)
{
    enum hypothesis why = finding->suspect->why;
    struct rerun_options options = {.simulates_caches = finding->hypothesis == CACHE_MISSES,
                                    .simulates_branches =
                                        finding->hypothesis == BRANCH_MISPREDICTIONS,
                                    .records_io = why == IO_WAIT || why == SMALL_IO,
                                    .times_system_calls = why == SLEEPING};
    /* Under Valgrind threads take turns, and ranks wait for other reasons. */
    if (why == SYNC_WAIT || why == MESSAGE_WAIT || finding->hypothesis == LOAD_IMBALANCE) {
        words_add(words, "--native");
        return;
    }
    struct suspect suspect = *finding->suspect;
    /* Growth shows only in comparison with an early event. */
    if (suspect.when == WHEN_GROWING && suspect.events.count > 0)
        suspect.events = (struct key_events){{2, suspect.events.numbers[0]}, 2};
    add_windows(&options, diagnosis, &suspect);
    add_window_options(&options, words);
    add_metric_options(&options, words);
    if (finding->hypothesis == ALLOCATION)
        words_add(words, "--heap");
    rerun_options_release(&options);
}
