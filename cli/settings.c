/* SPDX-License-Identifier: MIT */
#include "cli/settings.h"

#include <stdlib.h>

#include "cli/message.h"
#include "dumps/inputs.h"
#include "dumps/text.h"

bool settings_load(struct algprof_settings *settings, const struct settings_source *source)
{
    struct algprof_settings_error error;
    inputs_add(source->file);
    algprof_settings_init(settings);
    bool ok =
        source->file == NULL || algprof_settings_read_file(settings, source->file, &error) == 0;
    for (size_t i = 0; ok && i < source->overrides.count; i++)
        ok = algprof_settings_override(settings, source->overrides.items[i], &error) == 0;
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

void settings_print_keys(void)
{
    puts("Settings:");
    for (size_t i = 0; i < algprof_setting_count; i++) {
        const struct algprof_setting *setting = &algprof_setting_table[i];
        char *key = settings_key(setting);
        printf("  %s=%s", key, algprof_setting_type_name(setting->type));
        free(key);
        if (setting->default_text[0] != '\0')
            printf("  (default: %s)", setting->default_text);
        printf("\n      %s\n", setting->help);
    }
}
