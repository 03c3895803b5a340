/* SPDX-License-Identifier: MIT */
#include "analysis/scaling/workers.h"

#include <math.h>
#include <stdlib.h>

#include "base/table.h"

#define SLIGHT 0.05 /* of the busiest thread's load */
#define TOLERANCE 1.02

struct load {
    double work;
    double active; /* work, and whatever else it did inside hooks */
    bool shares_hook;
};

/* The threads of one rank, or of a job that has no ranks. */
struct team {
    uint32_t members;
    const struct load *leader;
    double busiest_other;
};

static struct load *loads_of(const struct worker *workers, const struct measurement *run)
{
    struct load *loads = memory_zeroed(run->worker_count, sizeof *loads);
    struct table users = {0}; /* group: rank; subject: region */
    for (size_t i = 0; i < run->self_time_count; i++) {
        const struct self_time *self_time = &run->self_times[i];
        bool is_hook = self_time->region >= REGION_FIRST_NAMED;
        struct load *load = &loads[self_time->worker];
        load->work += self_time->work + (is_hook ? self_time->stalled : 0);
        load->active += self_time->work + (is_hook ? self_time->waiting + self_time->stalled : 0);
        table_entry(&users, (struct key){workers[self_time->worker].rank, self_time->region, 0})
            ->count++;
    }
    for (size_t i = 0; i < run->self_time_count; i++) {
        const struct self_time *self_time = &run->self_times[i];
        struct key key = {workers[self_time->worker].rank, self_time->region, 0};
        loads[self_time->worker].shares_hook |=
            self_time->region >= REGION_FIRST_NAMED && table_entry(&users, key)->count > 1;
    }
    table_release(&users);
    return loads;
}

static void join(struct team *team, const struct worker *worker, const struct load *load)
{
    team->members++;
    if (worker->is_main && team->leader == NULL)
        team->leader = load;
    else
        team->busiest_other = fmax(team->busiest_other, load->work);
}

static uint32_t cores_of(const struct team *team, double seconds)
{
    if (team->members <= 1)
        return 1;
    bool only_leads = team->leader != NULL && !team->leader->shares_hook &&
                      team->leader->work + team->busiest_other <= seconds * TOLERANCE;
    return team->members - only_leads;
}

uint32_t workers_count_cores(const struct worker *workers, const struct measurement *run)
{
    struct load *loads = loads_of(workers, run);
    struct team *teams = memory_zeroed(run->worker_count, sizeof *teams);
    struct table ranks = {0};
    double busiest = 0;
    for (size_t i = 0; i < run->worker_count; i++)
        busiest = fmax(busiest, loads[i].active);
    for (size_t i = 0; i < run->worker_count; i++) {
        bool takes_part = loads[i].shares_hook || loads[i].active >= SLIGHT * busiest;
        /* A launcher or a script around the ranks is no rank. */
        if (!takes_part && workers[i].rank == RANK_NONE)
            continue;
        struct team *team = &teams[table_intern(&ranks, (struct key){.group = workers[i].rank})];
        if (takes_part)
            join(team, &workers[i], &loads[i]);
    }
    uint32_t cores = 0;
    for (size_t i = 0; i < ranks.count; i++) {
        if (table_at(&ranks, i)->key.group != RANK_NONE || ranks.count == 1)
            cores += cores_of(&teams[i], run->seconds);
    }
    table_release(&ranks);
    free(teams);
    free(loads);
    return cores > 0 ? cores : 1;
}
