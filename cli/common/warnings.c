/* SPDX-License-Identifier: MIT */
#include "cli/common/warnings.h"

#include <stdlib.h>

#include "base/grid.h"
#include "base/message.h"
#include "base/text.h"
#include "client/settings/selection.h"
#include "dumps/format.h"
#include "intervals/unmatched.h"

static void add_selectors(struct profile *profile, const struct algprof_settings *settings)
{
    struct algprof_selection *selection = algprof_selection_new(settings);
    if (selection == NULL)
        memory_exhausted();
    for (size_t i = 0; i < selection->rules->selector_count; i++) {
        struct algprof_selector selector = selection->rules->selectors[i].selector;
        struct key key = {0};
        key.group = names_add(&profile->names, algprof_selector_kind_name(selector.kind));
        key.subject = names_add(&profile->names, selector.text);
        table_intern(&profile->selectors, key);
    }
    algprof_selection_free(selection);
}

static void add_selectors_of_run(struct profile *profile, const char *directory)
{
    struct algprof_settings settings;
    struct algprof_settings_error error;
    char *path = path_join(directory, FORMAT_SETTINGS_FILE);
    algprof_settings_init(&settings);
    if (algprof_settings_read_file(&settings, path, &error) == 0)
        add_selectors(profile, &settings);
    algprof_settings_release(&settings);
    free(path);
}

/* A process says what matched only as it ends. */
static bool all_have_reported(const struct profile *profile)
{
    size_t reported = 0;
    for (size_t i = 0; i < profile->process_ids.count; i++) {
        enum process_state state = profile->processes[i].state;
        if (state == PROCESS_RUNNING)
            return false;
        reported += state == PROCESS_ENDED || state == PROCESS_CUT_SHORT;
    }
    return reported > 0;
}

static bool find_kind(const char *name, enum algprof_selector_kind *kind)
{
    for (*kind = ALGPROF_SELECTOR_ALGORITHM; *kind <= ALGPROF_SELECTOR_INCIDENT; (*kind)++) {
        if (text_equal(name, algprof_selector_kind_name(*kind)))
            return true;
    }
    return false;
}

static struct algprof_seen_name *list_seen(const struct profile *profile)
{
    struct algprof_seen_name *seen = memory_zeroed(profile->seen.count, sizeof *seen);
    for (size_t i = 0; i < profile->seen.count; i++) {
        struct key key = table_at(&profile->seen, i)->key;
        seen[i].component = profile_name(profile, key.group);
        seen[i].hook = profile_name(profile, key.subject);
    }
    return seen;
}

/* The busiest process is the job itself, and not some shell around it. */
static void warn_of_function(struct profile *profile, uint32_t pattern)
{
    const struct key *best = NULL;
    for (size_t i = 0; i < profile->advice.count; i++) {
        const struct key *key = &table_at(&profile->advice, i)->key;
        if (key->group == pattern && (best == NULL || key->detail > best->detail))
            best = key;
    }
    if (best != NULL)
        profile_warn(profile, FORMAT_UNMATCHED_FUNCTION, profile_name(profile, pattern),
                     profile_name(profile, best->subject));
}

/* --function makes one pattern both kinds, and one warning is enough. */
static bool is_unmatched_function(const struct profile *profile, uint32_t pattern)
{
    struct key key = {.group = names_find(&profile->names, "function"), .subject = pattern};
    uint32_t index = table_find(&profile->selectors, key);
    return index != NOT_FOUND && table_at(&profile->selectors, index)->count == 0;
}

void warnings_add_unmatched(struct profile *profile, const char *const *paths, size_t path_count)
{
    if (!all_have_reported(profile))
        return;
    for (size_t i = 0; i < path_count && profile->seen.count == 0; i++)
        add_selectors_of_run(profile, paths[i]);

    struct algprof_seen_name *seen = list_seen(profile);
    for (size_t i = 0; i < profile->selectors.count; i++) {
        const struct entry *entry = table_at(&profile->selectors, i);
        struct algprof_selector selector = {.text = profile_name(profile, entry->key.subject)};
        if (is_unmatched_function(profile, entry->key.subject)) {
            warn_of_function(profile, entry->key.subject);
            continue;
        }
        if (entry->count > 0 || !find_kind(profile_name(profile, entry->key.group), &selector.kind))
            continue;
        /* An end point follows its start, and an interval that never opened needs no note. */
        if (selector.kind == ALGPROF_SELECTOR_END &&
            (i == 0 || table_at(&profile->selectors, i - 1)->count == 0))
            continue;
        char message[2048];
        algprof_unmatched_message(message, sizeof message, selector, seen, profile->seen.count);
        profile_warn(profile, "%s", message);
    }
    free(seen);
}

bool warnings_include(const struct profile *profile, const char *beginning)
{
    for (size_t i = 0; i < profile->warnings.count; i++) {
        if (text_after(profile->warnings.texts[i], beginning) != NULL)
            return true;
    }
    return false;
}

void warnings_print(const struct profile *profile, size_t limit)
{
    const struct names *warnings = &profile->warnings;
    size_t shown = rows_shown(warnings->count, limit);
    for (size_t i = 0; i < shown; i++)
        say_warning(warnings->texts[i]);
    if (shown < warnings->count)
        say("%zu more warnings; 'report --top 0' shows all", warnings->count - shown);
}
