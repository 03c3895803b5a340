/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/control/warming.h"

#include "intervals/rules.h"
#include "vgtool/base/options.h"
#include "vgtool/control/controller_actions.h"

#include "pub_tool_libcbase.h"

static Bool expects_reports, expects_any_window;

void warming_expect_reports(void)
{
    expects_reports = True;
}

void warming_expect_any_window(void)
{
    expects_any_window = True;
}

/* --function gives its pattern to [hooks] and to ProfiledAlgs. No hook comes before that one. */
static Bool selects_a_function(const struct algprof_rules *rules)
{
    for (SizeT i = 0; i < rules->function_count; i++)
        for (SizeT j = 0; j < rules->selector_count; j++)
            if (VG_(strcmp)(rules->functions[i].pattern, rules->selectors[j].component) == 0)
                return True;
    return False;
}

static Bool windows_follow_events(const struct algprof_rules *rules)
{
    if (expects_any_window || rules->interval_count != 0)
        return False;
    if (algprof_rules_filter_events(rules))
        return True;
    return (expects_reports || rules->has_algorithms || rules->function_count != 0) &&
           !selects_a_function(rules);
}

Bool warming_is_on(void)
{
    if ((!options.cache_sim && !options.branch_sim) || options.cache_warm == CACHE_WARM_NO)
        return False;
    return options.cache_warm == CACHE_WARM_YES ||
           !windows_follow_events(algprof_controller_rules(controller)) ||
           algprof_controller_nears_admitted_event(controller);
}
