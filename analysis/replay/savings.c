/* SPDX-License-Identifier: MIT */
#include "analysis/replay/savings.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum {
    BUDGET = 50000000, /* components times the steps and links of the schedule */
    LEAST_RANKED = 10,
};

static int by_work(const void *left, const void *right)
{
    const struct saving *a = left;
    const struct saving *b = right;
    if (a->work != b->work)
        return a->work > b->work ? -1 : 1;
    return COMPARE(a->component, b->component);
}

static int by_best_time(const void *left, const void *right)
{
    const struct saving *a = left;
    const struct saving *b = right;
    double difference = round(fmin(a->moved, a->spread)) - round(fmin(b->moved, b->spread));
    if (difference != 0)
        return difference < 0 ? -1 : 1;
    return by_work(left, right);
}

static void list_components(struct savings *savings, const struct schedule *schedule,
                            bool is_cpu_only)
{
    savings->rows = memory_zeroed(schedule->component_count, sizeof *savings->rows);
    for (uint32_t i = 0; i < schedule->component_count; i++) {
        struct effort work = schedule_work_of(schedule, i);
        if (effort_time(work) > 0)
            savings->rows[savings->count++] = (struct saving){
                .component = i, .work = is_cpu_only ? work.busy : effort_time(work)};
    }
    qsort(savings->rows, savings->count, sizeof *savings->rows, by_work);
}

void savings_rank(struct savings *savings, const struct schedule *schedule,
                  const struct what_if *base, bool ranks_all)
{
    *savings = (struct savings){0};
    list_components(savings, schedule, base->is_cpu_only);
    size_t most = LEAST_RANKED + BUDGET / (schedule->step_count + schedule->link_count + 1);
    if (!ranks_all && savings->count > most) {
        savings->left_out = savings->count - most;
        savings->most_left_out = savings->rows[most].work;
        savings->count = most;
    }
    for (size_t i = 0; i < savings->count; i++) {
        struct saving *row = &savings->rows[i];
        struct what_if moving = *base;
        struct what_if spreading = *base;
        moving.moved = spreading.spread = (struct component_list){&row->component, 1};
        row->moved = replay(schedule, &moving);
        row->spread = replay(schedule, &spreading);
    }
    qsort(savings->rows, savings->count, sizeof *savings->rows, by_best_time);
}
