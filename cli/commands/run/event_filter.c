/* SPDX-License-Identifier: MIT */
#include "cli/commands/run/event_filter.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/common/settings.h"

static void warn(const struct algprof_settings *settings, const char *what, const char *advice)
{
    const char *filter = settings->events.count == 0 ? "IgnoreFirstNEvents has"
                         : settings->ignore_first_events == 0
                             ? "ProfiledEvents has"
                             : "IgnoreFirstNEvents and ProfiledEvents have";
    char *message = text_format("%s no effect on %s; %s", filter, what, advice);
    settings_warn(message);
    free(message);
}

static void check_intervals(const struct algprof_settings *settings)
{
    /* Beside ProfiledAlgs, an interval such as A.initialize is meant to be outside the events. */
    bool is_misleading = settings->intervals.count > 0 && settings->algorithms.count == 0;
    for (size_t i = 0; i < settings->intervals.count; i++)
        is_misleading |= text_equal(settings->intervals.items[i].start.hook, "execute");
    if (is_misleading)
        warn(settings, "ProfiledIntervals, which are collected whatever the event",
             "to profile an algorithm in some events only, name it in ProfiledAlgs alone");
}

static void check_options(const struct algprof_settings *settings, const struct words *options)
{
    for (size_t i = 0; i < options->count; i++) {
        if (text_equal(options->items[i], "--instr-atstart=yes") ||
            text_after(options->items[i], "--toggle-collect=") != NULL)
            warn(settings, "what --instr-atstart=yes or --toggle-collect collects",
                 "to profile a function in some events only, name it with --function");
    }
}

void event_filter_check(const char *text, const struct run_options *options)
{
    struct algprof_settings settings;
    struct algprof_settings_error error;
    algprof_settings_init(&settings);
    if (text != NULL && algprof_settings_read(&settings, "", text, strlen(text), &error) == 0 &&
        (settings.ignore_first_events > 0 || settings.events.count > 0)) {
        check_intervals(&settings);
        check_options(&settings, &options->for_valgrind);
    }
    algprof_settings_release(&settings);
}
