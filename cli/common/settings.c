/* SPDX-License-Identifier: MIT */
#include "cli/common/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/inputs.h"
#include "base/message.h"
#include "base/names.h"
#include "base/text.h"
#include "client/settings/setting_types.h"

static int take_file(void *place, const struct given_option *given)
{
    if (*(const char **)place != NULL)
        return usage_error(given->command,
                           "%s is given twice; use one file, and -s for changes to it",
                           given->name);
    return take_text(place, given);
}

const struct command_option option_config = {
    "config",
    "FILE",
    take_file,
    .letter = 'c',
    .help = "the settings file (default: the job's own settings, or ALGPROF_CONFIG)",
    .manual = "It is checked before the job starts. See algprof.ini(5)."};

const struct command_option option_set = {
    "set", "Key=Value", take_each, .letter = 's',
    .help = "set one value, in place of that in the settings file or the job's own settings"};

void settings_warn(const char *message)
{
    static struct names said;
    char *lines = text_copy(message);
    for (char *rest = lines; rest != NULL && *rest != '\0';) {
        const char *line = strsep(&rest, "\n");
        size_t count = said.count;
        if (names_add(&said, line) == count)
            say("warning: %s", line);
    }
    free(lines);
}

static bool is_read(int status, const struct algprof_settings_error *error)
{
    if (status == 0)
        settings_warn(error->message);
    return status == 0;
}

bool settings_load(struct algprof_settings *settings, const struct settings_source *source)
{
    struct algprof_settings_error error;
    inputs_add(source->file);
    algprof_settings_init(settings);
    bool ok = source->file == NULL ||
              is_read(algprof_settings_read_file(settings, source->file, &error), &error);
    for (size_t i = 0; ok && i < source->overrides.count; i++)
        ok = is_read(algprof_settings_override(settings, source->overrides.items[i], &error),
                     &error);
    for (size_t i = 0; ok && i < source->functions.count; i++)
        ok = algprof_settings_add_function(settings, source->functions.items[i], &error) == 0;
    if (!ok)
        say("%s", error.message);
    return ok;
}

char *settings_key(const struct algprof_setting *setting)
{
    bool is_main = text_equal(setting->section, algprof_setting_table[0].section);
    return is_main ? text_copy(setting->name)
                   : text_format("%s.%s", setting->section, setting->name);
}

void settings_print_keys(FILE *stream)
{
    fputs("Settings:\n", stream);
    for (size_t i = 0; i < algprof_setting_count; i++) {
        const struct algprof_setting *setting = &algprof_setting_table[i];
        char *key = settings_key(setting);
        fprintf(stream, "  %s=%s", key, algprof_type_of(setting)->name);
        free(key);
        if (setting->default_text[0] != '\0')
            fprintf(stream, "  (default: %s)", setting->default_text);
        fprintf(stream, "\n      %s\n", setting->help);
    }
}
