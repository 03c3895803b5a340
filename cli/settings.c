/* SPDX-License-Identifier: MIT */
#include "cli/settings.h"

#include "cli/message.h"
#include "dumps/text.h"

bool settings_load(struct algprof_settings *settings, const struct settings_source *source)
{
    struct algprof_settings_error error;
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

void settings_print_keys(void)
{
    puts("Settings:");
    for (size_t i = 0; i < algprof_setting_count; i++) {
        const struct algprof_setting *setting = &algprof_setting_table[i];
        bool is_main = text_equal(setting->section, algprof_setting_table[0].section);
        printf("  %s%s%s=%s", is_main ? "" : setting->section, is_main ? "" : ".", setting->name,
               algprof_setting_type_name(setting->type));
        if (setting->default_text[0] != '\0')
            printf("  (default: %s)", setting->default_text);
        printf("\n      %s\n", setting->help);
    }
}
