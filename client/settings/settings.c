/* SPDX-License-Identifier: MIT */
#include "client/settings/settings.h"

#include <stdlib.h>
#include <string.h>

#include "client/settings/assignment.h"
#include "client/settings/ini_file.h"
#include "client/settings/job_options.h"
#include "client/settings/setting_names.h"
#include "client/settings/setting_types.h"
#include "intervals/rules.h"

void algprof_settings_init(struct algprof_settings *settings)
{
    *settings = (struct algprof_settings){0};
    for (size_t i = 0; i < algprof_setting_count; i++) {
        const struct algprof_setting *setting = &algprof_setting_table[i];
        const struct algprof_item item = {.setting = setting, .text = setting->default_text};
        /* A list starts empty. */
        if (!algprof_type_of(setting)->clear)
            algprof_type_of(setting)->take((char *)settings + setting->offset, &item);
    }
}

static void clear(struct algprof_settings *settings, const struct algprof_setting *setting)
{
    if (algprof_type_of(setting)->clear)
        algprof_type_of(setting)->clear((char *)settings + setting->offset);
}

void algprof_settings_release(struct algprof_settings *settings)
{
    for (size_t i = 0; i < algprof_setting_count; i++)
        clear(settings, &algprof_setting_table[i]);
}

struct reader {
    struct algprof_settings *settings;
    const char *section;
};

static int take_section(void *data, const struct algprof_source *source, const char *name)
{
    struct reader *reader = data;

    reader->section = algprof_section_find(algprof_slice_of(name));
    if (reader->section)
        return 0;
    return algprof_source_fail(
        source, source->line,
        "unknown section [%.*s]; use [algprof], [ValgrindSvc], [hooks], [io] or [native]",
        ALGPROF_MAX_QUOTED, name);
}

static int take_entry(void *data, const struct ini_entry *entry)
{
    const struct reader *reader = data;
    struct algprof_settings *settings = reader->settings;
    const struct algprof_setting *setting =
        algprof_setting_find(reader->section, algprof_slice_of(entry->key));

    if (algprof_job_options_ignore(entry->key))
        return algprof_job_options_skip(entry);
    uint32_t bit = setting ? UINT32_C(1) << (setting - algprof_setting_table) : 0;
    if (!entry->source->override) {
        settings->assigned |= bit;
    } else if (setting) {
        if (!entry->adds && !(settings->overridden & bit))
            clear(settings, setting);
        settings->overridden |= bit;
    }
    return algprof_assign(settings, setting, entry);
}

/* ValgrindSvc's arguments belong to the main section, wherever the call stands. */
static int take_statement(void *data, struct algprof_source *source)
{
    struct reader reader = *(const struct reader *)data;

    reader.section = ALGPROF_MAIN_SECTION;
    return algprof_job_options_read(source,
                                    (struct ini_handler){.entry = take_entry, .data = &reader});
}

static int take_end(void *data, const struct algprof_source *source)
{
    const struct reader *reader = data;

    (void)source;
    algprof_event_list_simplify(&reader->settings->events);
    return 0;
}

static struct ini_handler handler_for(struct reader *reader, struct algprof_settings *settings)
{
    *reader = (struct reader){settings, ALGPROF_MAIN_SECTION};
    return (struct ini_handler){take_section, take_entry,          take_end,
                                reader,       .is_settings = true, .statement = take_statement};
}

int algprof_settings_read(struct algprof_settings *settings, const char *name, const void *bytes,
                          size_t size, struct algprof_settings_error *error)
{
    struct reader reader;

    return algprof_ini_read(name, bytes, size, handler_for(&reader, settings), error);
}

int algprof_settings_read_file(struct algprof_settings *settings, const char *path,
                               struct algprof_settings_error *error)
{
    struct reader reader;

    return algprof_ini_read_file(path, handler_for(&reader, settings), error);
}

int algprof_settings_override(struct algprof_settings *settings, const char *assignment,
                              struct algprof_settings_error *error)
{
    struct reader reader;

    return algprof_ini_read_override(assignment, handler_for(&reader, settings), error);
}

int algprof_settings_add_function(struct algprof_settings *settings, const char *pattern,
                                  struct algprof_settings_error *error)
{
    const struct algprof_source source = {.name = "--function", .error = error};
    const struct algprof_item item = {.text = pattern, .source = &source};

    /* The component would then have a name that the pattern does not match. */
    if (strstr(pattern, "<component>") || strstr(pattern, "<hook>"))
        return algprof_source_fail(
            &source, 0,
            "named groups need a [hooks] section, with ProfiledAlgs to select among their names");

    int status = algprof_take_pattern(&settings->component_functions, &item);
    return status != 0 ? status : algprof_take_pattern(&settings->algorithms, &item);
}

bool algprof_settings_have_hooks(const struct algprof_settings *settings)
{
    return settings->component_functions.count > 0 || settings->dispatchers.count > 0 ||
           settings->event_functions.count > 0 || settings->incident_functions.count > 0;
}

bool algprof_settings_have_io(const struct algprof_settings *settings)
{
    const struct algprof_io_rules defaults = ALGPROF_IO_DEFAULTS;

    return settings->io.enable || settings->io.trace || settings->io.scope != ALGPROF_IO_AUTO ||
           settings->io.excluded.count > 0 || settings->io.included.count > 0 ||
           settings->io.most_records != defaults.most_records ||
           settings->io.most_memory != defaults.most_memory;
}

bool algprof_settings_have_native(const struct algprof_settings *settings)
{
    struct algprof_settings defaults;

    algprof_settings_init(&defaults);
    return settings->native.most_overhead != defaults.native.most_overhead ||
           settings->native.most_timeline != defaults.native.most_timeline ||
           !settings->native.cpu_time || !settings->native.io_counts ||
           !settings->native.instructions || settings->native.timeline;
}

static bool uses_section(const struct algprof_settings *settings, const char *section)
{
    if (!strcmp(section, ALGPROF_HOOKS_SECTION))
        return algprof_settings_have_hooks(settings);
    if (!strcmp(section, ALGPROF_NATIVE_SECTION))
        return algprof_settings_have_native(settings);
    return strcmp(section, ALGPROF_IO_SECTION) != 0 || algprof_settings_have_io(settings);
}

char *algprof_settings_format(const struct algprof_settings *settings)
{
    const char *section = "";
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    if (!out)
        return NULL;
    for (size_t i = 0; i < algprof_setting_count; i++) {
        const struct algprof_setting *setting = &algprof_setting_table[i];
        if (!uses_section(settings, setting->section))
            continue;
        if (strcmp(section, setting->section) != 0)
            fprintf(out, "[%s]\n", setting->section);
        section = setting->section;
        fprintf(out, "%s = ", setting->name);
        algprof_type_of(setting)->write((const char *)settings + setting->offset, out);
        fputc('\n', out);
    }
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}
