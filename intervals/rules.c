/* SPDX-License-Identifier: MIT */
#include "intervals/rules.h"

size_t algprof_rules_matches_size(const struct algprof_rules *rules)
{
    return (rules->selector_count + 7) / 8;
}

const char *algprof_selector_kind_name(enum algprof_selector_kind kind)
{
    static const char *const names[] = {
        [ALGPROF_SELECTOR_ALGORITHM] = "algorithm",
        [ALGPROF_SELECTOR_START] = "start",
        [ALGPROF_SELECTOR_END] = "end",
        [ALGPROF_SELECTOR_INCIDENT] = "incident",
    };

    return names[kind];
}

bool algprof_rules_filter_events(const struct algprof_rules *rules)
{
    return rules->ignore_first_events > 0 || rules->span_count > 0;
}

bool algprof_rules_admit(const struct algprof_rules *rules, uint64_t event_number)
{
    if (event_number <= rules->ignore_first_events)
        return false;
    for (size_t i = 0; i < rules->span_count; i++)
        if (event_number >= rules->spans[i].first && event_number <= rules->spans[i].last)
            return true;
    return rules->span_count == 0;
}

bool algprof_rules_profile_events(const struct algprof_rules *rules)
{
    return !rules->has_algorithms && rules->interval_count == 0;
}
