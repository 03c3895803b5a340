/* SPDX-License-Identifier: MIT */
/* Reads an experiment file. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/inputs.h"
#include "base/text.h"
#include "cli/commands/experiment/plan.h"
#include "cli/commands/experiment/text_value.h"
#include "client/settings/assignment.h"
#include "client/settings/setting_names.h"
#include "client/settings/setting_types.h"
#include "nolibc/text.h"
#include "nolibc/unicode.h"

#define JOB_WORD "job"

enum {
    MOST_REPETITIONS = 1000,
    MOST_SECONDS = 30 * 24 * 3600,
    LONGEST_JOB_NAME = 200, /* it goes into the name of a directory */
};

static const char *const key_names[PLAN_KEY_COUNT + 1] = {
    [PLAN_PROJECT] = "Project",     [PLAN_BUILD] = "Build",
    [PLAN_COMMAND] = "Command",     [PLAN_OPTIONS] = "Options",
    [PLAN_DIRECTORY] = "Directory", [PLAN_SETTINGS] = "Settings",
    [PLAN_RULES] = "Rules",         [PLAN_REPETITIONS] = "Repetitions",
    [PLAN_TIMEOUT] = "Timeout",
};

struct reading {
    struct plan *plan;
    struct plan_job *job; /* of the current section; NULL in [alerts] */
    size_t alerts_line;   /* of its header */
};

static int start_job(struct reading *reading, const struct algprof_source *source, const char *name)
{
    struct plan *plan = reading->plan;
    if (name[0] == '\0' || strlen(name) > LONGEST_JOB_NAME)
        return algprof_source_fail(source, source->line,
                                   "a job needs a name of up to %d bytes, as in [job tracking]",
                                   LONGEST_JOB_NAME);
    if (plan_find(plan, name) != NULL)
        return algprof_source_fail(source, source->line, "there is a job '%s' already", name);
    APPEND(plan->jobs, plan->count,
           (struct plan_job){.name = text_copy(name), .line = source->line});
    reading->job = &plan->jobs[plan->count - 1];
    return 0;
}

static int take_section(void *data, const struct algprof_source *source, const char *name)
{
    struct reading *reading = data;
    struct algprof_slice first = {name, name};
    while (algprof_is_word_character(*first.end))
        first.end++;
    if (algprof_slice_is(first, JOB_WORD))
        return start_job(reading, source, algprof_skip_blanks(first.end + (*first.end == '.')));
    if (algprof_text_equal_any_case(name, "experiment")) {
        reading->job = &reading->plan->common;
    } else if (algprof_text_equal_any_case(name, ALERTS_SECTION)) {
        reading->job = NULL;
        reading->alerts_line = source->line;
    } else {
        return algprof_source_fail(
            source, source->line,
            "unknown section [%.*s]; use [experiment], [job NAME] or [alerts]", ALGPROF_MAX_QUOTED,
            name);
    }
    return 0;
}

/* The value is written out anew, since ';' means different things in an -s and in a file. */
static void add_override(struct plan_job *job, const struct algprof_setting *setting,
                         struct algprof_settings *settings, bool adds)
{
    struct text_stream text;
    FILE *out = text_stream_open(&text);
    algprof_event_list_simplify(&settings->events);
    algprof_type_of(setting)->write((const char *)settings + setting->offset, out);
    char *value = text_stream_close(&text);
    words_add_format(&job->overrides, "%s.%s%s%s", setting->section, setting->name,
                     adds ? "+=" : "=", value);
    free(value);
}

/* It is checked here, where an error has a line, and handed to `run`. */
static int take_setting(struct reading *reading, const struct ini_entry *entry,
                        const struct algprof_setting *setting)
{
    if (reading->job == &reading->plan->common)
        return algprof_source_fail(entry->source, entry->line,
                                   "%s belongs in a [job NAME], or in the file that Settings names",
                                   setting->name);
    struct algprof_settings settings;
    algprof_settings_init(&settings);
    int status = algprof_assign(&settings, setting, entry);
    if (status == 0)
        add_override(reading->job, setting, &settings, entry->adds);
    algprof_settings_release(&settings);
    return status;
}

static int check_number(const struct ini_entry *entry, enum plan_key key, const char *value)
{
    uint64_t most = key == PLAN_TIMEOUT ? MOST_SECONDS : MOST_REPETITIONS;
    uint64_t number = 0;
    if (text_to_number(value, &number) && number > 0 && number <= most)
        return 0;
    return algprof_source_fail(entry->source, entry->line,
                               "%s is a number%s from 1 to %d, not '%.100s'", key_names[key],
                               key == PLAN_TIMEOUT ? " of seconds" : "", (int)most, value);
}

/* Only this path is checked, since the build may create the others. */
static int check_rules(const struct ini_entry *entry, const char *path)
{
    if (access(path, R_OK) == 0)
        return 0;
    return algprof_source_fail(entry->source, entry->line, "cannot read %s: %s", path,
                               strerror(errno));
}

static int keep_value(struct reading *reading, const struct ini_entry *entry, enum plan_key key,
                      enum text_kind kind, const char *value)
{
    char **kept = &reading->job->values[key];
    bool may_add = key == PLAN_BUILD || key == PLAN_OPTIONS || (key == PLAN_COMMAND && entry->adds);
    if (*kept != NULL && !may_add)
        return algprof_source_fail(entry->source, entry->line, "%s is given twice in this section",
                                   key_names[key]);
    if (value[0] == '\0' && key != PLAN_BUILD && key != PLAN_OPTIONS)
        return algprof_source_fail(entry->source, entry->line, "%s needs a value", key_names[key]);
    if (value[0] == '\0')
        return 0;

    bool is_path = key == PLAN_DIRECTORY || key == PLAN_SETTINGS || key == PLAN_RULES;
    *kept = is_path && value[0] != '/' ? path_join(reading->plan->directory, value)
                                       : text_value_join(*kept, kind, value);
    if (key == PLAN_REPETITIONS || key == PLAN_TIMEOUT)
        return check_number(entry, key, value);
    return key == PLAN_RULES ? check_rules(entry, *kept) : 0;
}

static int take_entry(void *data, const struct ini_entry *entry)
{
    struct reading *reading = data;
    if (reading->job == NULL)
        return alerts_read_entry(&reading->plan->alerts, entry);
    const struct algprof_setting *setting =
        algprof_setting_find(ALGPROF_MAIN_SECTION, algprof_slice_of(entry->key));
    if (setting != NULL)
        return take_setting(reading, entry, setting);

    size_t key = 0;
    int status = algprof_ini_find_key(entry, key_names, &key);
    if (status != 0)
        return status;
    enum text_kind kind = key == PLAN_BUILD                            ? TEXT_SCRIPT
                          : key == PLAN_COMMAND || key == PLAN_OPTIONS ? TEXT_WORDS
                                                                       : TEXT_PLAIN;
    char *value = NULL;
    status = text_value_read(entry, kind, key_names, &value);
    if (status == 0)
        status = keep_value(reading, entry, (enum plan_key)key, kind, value);
    free(value);
    return status;
}

static void inherit(struct plan_job *job, const struct plan_job *common)
{
    for (enum plan_key key = 0; key < PLAN_KEY_COUNT; key++) {
        char *own = job->values[key];
        if (key == PLAN_BUILD || common->values[key] == NULL)
            continue;
        if (own == NULL) {
            job->values[key] = text_copy(common->values[key]);
        } else if (key == PLAN_OPTIONS) {
            job->values[key] = text_format("%s %s", common->values[key], own);
            free(own);
        }
    }
}

static int finish(void *data, const struct algprof_source *source)
{
    struct reading *reading = data;
    struct plan *plan = reading->plan;
    if (plan->count == 0)
        return algprof_source_fail(source, 0, "there is no [job NAME] section");
    if (plan->common.values[PLAN_DIRECTORY] == NULL)
        plan->common.values[PLAN_DIRECTORY] = text_copy(plan->directory);
    for (struct plan_job *job = plan->jobs; job < plan->jobs + plan->count; job++) {
        inherit(job, &plan->common);
        if (job->values[PLAN_COMMAND] == NULL)
            return algprof_source_fail(source, job->line, "this job has no Command");
        if (job->values[PLAN_PROJECT] == NULL)
            return algprof_source_fail(source, job->line,
                                       "this job has no Project; give one under [experiment]");
    }
    return alerts_read_end(&plan->alerts, source, reading->alerts_line);
}

bool plan_read(struct plan *plan, const char *path, struct algprof_settings_error *error)
{
    char *directory = path_directory(path);
    *plan = (struct plan){.directory = realpath(directory, NULL)};
    if (plan->directory == NULL)
        snprintf(error->message, sizeof error->message, "%s: %s", path, strerror(errno));
    free(directory);

    struct reading reading = {.plan = plan, .job = &plan->common};
    struct ini_handler handler = {take_section, take_entry, finish, .data = &reading};
    inputs_add(path);
    bool ok = plan->directory != NULL && algprof_ini_read_file(path, handler, error) == 0;
    for (struct plan_job *job = plan->jobs; ok && job < plan->jobs + plan->count; job++) {
        names_add(&plan->warnings, error->message);
        inputs_add(job->values[PLAN_SETTINGS]);
        rules_init(&job->rules);
        if (job->values[PLAN_RULES] != NULL)
            ok = rules_read_file(&job->rules, job->values[PLAN_RULES], error);
    }
    if (ok)
        names_add(&plan->warnings, error->message);
    return ok;
}
