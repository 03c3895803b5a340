/* SPDX-License-Identifier: MIT */
#include "cli/common/over.h"

#include "base/message.h"
#include "base/text.h"

enum {
    /* Pairs of function and worker. Unasked, memory must not grow with the number of files. */
    DEFAULT_BUDGET = 500000
};

static struct keywords list_workers(void)
{
    struct keywords workers = {.heading = "Workers:"};
    keywords_add(&workers, worker_kind_name(WORKER_THREAD),
                 "each thread; this is the default if the files tell threads apart");
    keywords_add(&workers, worker_kind_name(WORKER_PROCESS), "each process or MPI rank");
    return workers;
}

static int take_worker(void *place, const struct given_option *given)
{
    struct over *over = place;
    const char *value = given->value;
    over->is_given = true;
    over->kind =
        text_equal(value, worker_kind_name(WORKER_THREAD)) ? WORKER_THREAD : WORKER_PROCESS;
    if (!text_equal(value, worker_kind_name(over->kind)))
        return usage_error(given->command, "--over takes thread or process, not '%s'", value);
    return KEEP_GOING;
}

const struct command_option option_over = {
    "over",
    "WORKER",
    take_worker,
    .list_keywords = list_workers,
    .help = "show the mean, minimum and maximum over the threads, or over the processes",
    .manual = "This applies to components, functions and objects. Without this option, these "
              "figures are left out if there is only one worker."};

void over_widen_scope(const struct over *over, const struct view_kind *kind,
                      struct profile_scope *scope)
{
    scope->dimensions |= balance_dimensions(kind);
    if ((scope->dimensions & DIMENSION_BIT(BY_FUNCTION)) != 0)
        scope->dimensions |= balance_dimensions(view_kind_named("function"));
    scope->worker_budget = over->is_given ? 0 : DEFAULT_BUDGET;
}

void over_apply(const struct over *over, struct profile *profile, struct view *view,
                struct balance *balance)
{
    if (balance_build(balance, view, over->kind) && (over->is_given || balance->workers > 1))
        view->balance = balance;

    if (view->kind->dimension == BY_FUNCTION && !profile_keeps(profile, BY_WORKER) &&
        profile->process_ids.count + profile->timed_threads.count > 1)
        profile_warn(profile, "note: mean, minimum and maximum are left out to save memory; "
                              "--over thread or --over process shows them");
    else if (over->is_given && balance_dimensions(view->kind) == 0)
        profile_warn(profile, "note: --over applies to components, functions and objects only");
}
