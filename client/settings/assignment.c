/* SPDX-License-Identifier: MIT */
#include "client/settings/assignment.h"

#include "client/settings/setting_types.h"
#include "client/settings/values.h"
#include "nolibc/unicode.h"

struct target {
    struct algprof_item item;
    void *value;
    size_t item_count;
};

int algprof_assignment_key(const struct algprof_source *source, struct algprof_key *key)
{
    const char *line = algprof_skip_blanks(source->next);

    algprof_line_key(line, key);
    if (key->value)
        return 0;
    return algprof_source_fail(source, line, "expected %s, but found '%.*s'",
                               source->name ? "'Key = Value' or '[algprof]'" : "Key=Value",
                               algprof_quoted_length(line, algprof_line_end(line)), line);
}

static int take_item(void *data, const char *text, const char *where)
{
    struct target *target = data;
    const struct algprof_type *type = algprof_type_of(target->item.setting);

    if (target->item_count++ > 0 && !type->clear)
        return algprof_source_fail(target->item.source, where,
                                   "%s takes one value (%s), not a list",
                                   target->item.setting->name, type->name);
    target->item.text = text;
    target->item.where = where;
    return type->take(target->value, &target->item);
}

static int refuse_key(const struct algprof_source *source, struct algprof_slice key)
{
    const struct algprof_setting *nearest = algprof_setting_nearest(key);
    int length = algprof_quoted_length(key.start, key.end);

    if (!algprof_slice_is(key, nearest->name))
        return algprof_source_fail(source, source->next,
                                   "unknown key '%.*s'; the nearest valid key is %s", length,
                                   key.start, nearest->name);
    return algprof_source_fail(
        source, source->next, "the key '%.*s' belongs in the section [%s]; elsewhere, write %s.%s",
        length, key.start, nearest->section, nearest->section, nearest->name);
}

int algprof_assign(struct algprof_settings *settings, const struct algprof_setting *setting,
                   struct algprof_source *source, const struct algprof_key *key)
{
    const char *line = source->next;

    if (!setting)
        return refuse_key(source, key->name);

    const struct algprof_type *type = algprof_type_of(setting);
    if (key->adds && !type->clear)
        return algprof_source_fail(source, line, "%s is not a list, so += cannot add to it",
                                   setting->name);

    struct target target = {
        .item = {.setting = setting, .source = source},
        .value = (char *)settings + setting->offset,
    };
    source->next = key->value;
    int status = algprof_value_read(source, line,
                                    &(struct algprof_item_sink){take_item, &target, type->plain});
    if (status == 0 && target.item_count == 0 && !type->clear)
        return algprof_source_fail(source, line, "%s needs a value (%s)", setting->name,
                                   type->name);
    return status;
}
