/* SPDX-License-Identifier: MIT */
#include "analysis/views/narrow.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/views/view.h"

static bool choose(struct profile *profile, const char *text, bool *chosen)
{
    profile_match_components(profile, text);
    if (!view_finds_component(profile))
        return false;
    struct view view;
    view_build(&view, profile, view_kind_named("component"), 0);
    for (uint32_t i = 0; i < profile->component_ids.count; i++)
        chosen[i] |= view_selects(&view, i);
    view_release(&view);
    profile_match_components(profile, NULL);
    return true;
}

static void keep_chosen(struct table *table, const bool *chosen)
{
    struct table kept = {.width = table->width};
    for (size_t i = 0; i < table->count; i++) {
        struct entry *entry = table_at(table, i);
        if (entry->key.group == COMPONENT_POOLED || chosen[entry->key.group])
            table_add(&kept, entry->key, entry->count, entry->self, table_inclusive(table, entry));
    }
    table_release(table);
    *table = kept;
}

/* What is left of a component's inclusive cost is what passes through its node in the graph. */
static void sum_components(struct profile *profile)
{
    const struct table *functions = &profile->costs[BY_FUNCTION];
    const struct table *components = &profile->costs[BY_COMPONENT];
    struct table nodes = {.width = functions->width};
    for (size_t i = 0; i < functions->count; i++) {
        struct entry *entry = table_at(functions, i);
        struct function function = profile_function(profile, entry->key.subject);
        if (!function_is_code(function))
            table_add(&nodes, (struct key){.subject = names_find(&profile->names, function.name)},
                      0, table_inclusive(functions, entry), NULL);
    }
    memset(profile->totals, 0, sizeof profile->totals);
    for (size_t i = 0; i < components->count; i++) {
        struct entry *entry = table_at(components, i);
        const char *label = profile->components[entry->key.group].label;
        const struct entry *node =
            table_entry(&nodes, (struct key){.subject = names_find(&profile->names, label)});
        cost_t *inclusive = table_inclusive(components, entry);
        for (size_t m = 0; m < components->width; m++)
            inclusive[m] = node->self[m] > entry->self[m] ? node->self[m] : entry->self[m];
        costs_add(profile->totals, entry->self, components->width);
    }
    table_release(&nodes);
}

bool profile_narrow(struct profile *profile, const struct names *texts)
{
    bool *chosen = memory_zeroed(profile->component_ids.count, sizeof *chosen);
    bool ok = true;
    for (size_t i = 0; ok && i < texts->count; i++)
        ok = choose(profile, texts->texts[i], chosen);
    if (ok) {
        for (size_t i = 0; i < DIMENSION_COUNT; i++)
            keep_chosen(&profile->costs[i], chosen);
        sum_components(profile);
    }
    free(chosen);
    return ok;
}

/* Returns how many of the last `last` entries are left. */
static size_t keep_events(struct table *table, const struct dump_filter *filter, size_t last)
{
    struct table kept = {.width = table->width};
    size_t left = 0;
    for (size_t i = 0; i < table->count; i++) {
        struct entry *entry = table_at(table, i);
        if (!filter->wants_event(filter->context, entry->key.detail))
            continue;
        table_add(&kept, entry->key, entry->count, entry->self, table_inclusive(table, entry));
        left += i + last >= table->count;
    }
    table_release(table);
    *table = kept;
    return left;
}

void profile_narrow_events(struct profile *profile, const struct dump_filter *filter)
{
    keep_events(&profile->costs[BY_EVENT], filter, 0);
    profile->io.added_shares =
        keep_events(&profile->costs[BY_SHARE], filter, profile->io.added_shares);
    profile->is_excerpt = true;
}

void profile_sum_shares(struct profile *profile)
{
    const struct table *shares = &profile->costs[BY_SHARE];
    table_release(&profile->costs[BY_COMPONENT]);
    table_release(&profile->costs[BY_PROCESS]);
    table_release(&profile->costs[BY_THREAD]);
    memset(profile->totals, 0, sizeof profile->totals);
    for (size_t i = 0; i < shares->count; i++) {
        struct entry *share = table_at(shares, i);
        const cost_t *inclusive = table_inclusive(shares, share);
        struct key key = {.group = share->key.group};
        profile_add_entry(profile, &profile->costs[BY_COMPONENT], key, share->count, share->self,
                          inclusive);
        key.subject = share->key.subject;
        profile_add_entry(profile, &profile->costs[BY_PROCESS], key, share->count, share->self,
                          inclusive);
        profile_add_costs(profile, profile->totals, share->self);
    }
}
