/* SPDX-License-Identifier: MIT */
#include "client/settings/assignment.h"

#include "client/settings/setting_types.h"
#include "client/settings/values.h"
#include "nolibc/text.h"

struct target {
    const struct algprof_setting *setting;
    void *value;
    size_t item_count;
};

static int take_item(void *data, const struct ini_item *item)
{
    struct target *target = data;
    const struct algprof_type *type = algprof_type_of(target->setting);
    const struct algprof_source *source = item->entry->source;

    if (target->item_count++ > 0 && !type->clear)
        return algprof_source_fail(source, source->line, "%s takes one value (%s), not a list",
                                   target->setting->name, type->name);
    return type->take(target->value, &(struct algprof_item){target->setting, item->text, source});
}

static int refuse_key(const struct ini_entry *entry)
{
    const struct algprof_setting *nearest = algprof_setting_nearest(entry->key);

    if (!algprof_text_equal_any_case(entry->key, nearest->name))
        return algprof_source_fail(entry->source, entry->line,
                                   "unknown key '%.*s'; the nearest valid key is %s",
                                   ALGPROF_MAX_QUOTED, entry->key, nearest->name);
    return algprof_source_fail(entry->source, entry->line,
                               "the key '%s' belongs in the section [%s]; elsewhere, write %s.%s",
                               entry->key, nearest->section, nearest->section, nearest->name);
}

int algprof_assign(struct algprof_settings *settings, const struct algprof_setting *setting,
                   const struct ini_entry *entry)
{
    if (!setting)
        return refuse_key(entry);

    const struct algprof_type *type = algprof_type_of(setting);
    if (entry->adds && !type->clear)
        return algprof_source_fail(entry->source, entry->line,
                                   "%s is not a list, so += cannot add to it", setting->name);

    struct target target = {setting, (char *)settings + setting->offset, 0};
    int status = algprof_value_read(entry, (struct ini_item_sink){take_item, &target, type->plain});
    if (status == 0 && target.item_count == 0 && !type->clear)
        return algprof_source_fail(entry->source, entry->line, "%s needs a value (%s)",
                                   setting->name, type->name);
    return status;
}
