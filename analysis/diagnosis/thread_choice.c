/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/thread_choice.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/diagnosis/survey.h"

#define NOTABLE 0.25    /* of the time of the kind of thread that has most */
#define NEGLIGIBLE 0.05 /* of the work of the busiest thread without hooks */

enum role {
    ROLE_FIRST,
    ROLE_WITH_HOOKS,
    ROLE_WITHOUT_HOOKS,
    ROLE_COUNT
};

struct choice {
    const struct profile *rerun;
    struct names kinds;          /* of the survey's processes */
    double (*times)[ROLE_COUNT]; /* by kind, and then one more for all kinds together */
    double most;
    struct table threads; /* of the rerun; count: 1 if it ran a hook; cost: its work */
};

static enum role role_of(uint64_t thread, bool ran_hook)
{
    return thread == 1 ? ROLE_FIRST : ran_hook ? ROLE_WITH_HOOKS : ROLE_WITHOUT_HOOKS;
}

static char *kind_of(const struct process *process)
{
    return process->has_mpi_rank ? text_format("rank %" PRIu32, process->mpi_rank)
                                 : text_copy(process->command);
}

static double time_in(const struct counted_time *part, const struct suspect *suspect,
                      const struct time_breakdown *breakdown)
{
    if (suspect->why != LOAD_IMBALANCE)
        return part->time[suspect->why == SMALL_IO ? IO_WAIT : suspect->why];
    struct worker busiest = breakdown_focus(breakdown, suspect->component)->busiest.worker;
    return part->worker.process == busiest.process && part->worker.thread == busiest.thread;
}

static void weigh_survey(struct choice *choice, const struct diagnosis *diagnosis,
                         const struct suspect *suspect)
{
    const struct time_breakdown *breakdown = diagnosis->breakdown;
    const struct profile *survey = breakdown->profile;
    uint32_t *kinds = memory_zeroed(survey->process_ids.count, sizeof *kinds);
    for (size_t i = 0; i < survey->process_ids.count; i++)
        kinds[i] = names_take(&choice->kinds, kind_of(&survey->processes[i]));
    choice->times = memory_zeroed(choice->kinds.count + 1, sizeof *choice->times);
    for (size_t i = 0; i < breakdown->counted_time_count; i++) {
        const struct counted_time *part = &breakdown->counted_times[i];
        if (!suspect_covers(diagnosis, suspect, &breakdown->focuses[part->component]))
            continue;
        enum role role = role_of(part->worker.thread, part->ran_hook);
        double *own = &choice->times[kinds[part->worker.process]][role];
        *own += time_in(part, suspect, breakdown);
        choice->times[choice->kinds.count][role] += time_in(part, suspect, breakdown);
        choice->most = fmax(choice->most, *own);
    }
    free(kinds);
}

static void list_threads(struct choice *choice)
{
    const struct table *costs = &choice->rerun->costs[BY_THREAD];
    for (size_t i = 0; i < costs->count; i++) {
        const struct entry *entry = table_at(costs, i);
        struct entry *thread =
            table_entry(&choice->threads, (struct key){0, entry->key.subject, entry->key.detail});
        thread->count |= entry->key.group != COMPONENT_NONE;
        costs_add(thread->self, entry->self, 1);
    }
}

/* A command that the survey lacks may differ only in, say, the name of a temporary file. */
static bool matches_suspect(const struct choice *choice, const struct entry *thread)
{
    char *text = kind_of(&choice->rerun->processes[thread->key.subject]);
    uint32_t kind = names_find(&choice->kinds, text);
    free(text);
    const double *times = choice->times[kind != NOT_FOUND ? kind : choice->kinds.count];
    return times[role_of(thread->key.detail, thread->count > 0)] > NOTABLE * choice->most;
}

struct table threads_of_suspect(const struct diagnosis *diagnosis, const struct suspect *suspect,
                                const struct profile *rerun)
{
    struct choice choice = {rerun, .threads.width = 1};
    weigh_survey(&choice, diagnosis, suspect);
    list_threads(&choice);

    bool *matches = memory_zeroed(choice.threads.count, sizeof *matches);
    cost_t most[ROLE_COUNT] = {0};
    for (size_t i = 0; i < choice.threads.count; i++) {
        const struct entry *thread = table_at(&choice.threads, i);
        cost_t *of_role = &most[role_of(thread->key.detail, thread->count > 0)];
        matches[i] = matches_suspect(&choice, thread);
        if (matches[i] && thread->self[0] > *of_role)
            *of_role = thread->self[0];
    }
    struct table chosen = {0};
    for (size_t i = 0; i < choice.threads.count; i++) {
        const struct entry *thread = table_at(&choice.threads, i);
        enum role role = role_of(thread->key.detail, thread->count > 0);
        /* An imbalance is about the busiest thread, and no wait is about an idle helper. */
        double least = suspect->why == LOAD_IMBALANCE ? 1
                       : role == ROLE_WITHOUT_HOOKS   ? NEGLIGIBLE
                                                      : 0;
        if (matches[i] && (double)thread->self[0] >= least * (double)most[role])
            table_intern(&chosen, thread->key);
    }
    free(matches);
    free(choice.times);
    names_release(&choice.kinds);
    table_release(&choice.threads);
    return chosen;
}
