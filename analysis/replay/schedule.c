/* SPDX-License-Identifier: MIT */
#include "analysis/replay/schedule.h"

#include <stdlib.h>

uint32_t schedule_add_sync_point(struct schedule *schedule, struct sync_point sync_point)
{
    APPEND(schedule->sync_points, schedule->sync_point_count, sync_point);
    return (uint32_t)schedule->sync_point_count - 1;
}

void schedule_add_signal(struct schedule *schedule, uint32_t step, uint32_t sync_point)
{
    schedule->sync_points[sync_point].signals++;
    APPEND(schedule->links, schedule->link_count,
           (struct link){.step = step, .sync_point = sync_point, .is_signal = true});
}

void schedule_add_await(struct schedule *schedule, uint32_t step, uint32_t sync_point)
{
    APPEND(schedule->links, schedule->link_count,
           (struct link){.step = step, .sync_point = sync_point});
}

static void release_groups(struct groups *groups)
{
    free(groups->first);
    free(groups->items);
}

typedef uint32_t grouper(const struct schedule *schedule, size_t item);

static void regroup(const struct schedule *schedule, struct groups *groups, size_t group_count,
                    size_t item_count, grouper *group_of)
{
    release_groups(groups);
    groups->first = memory_zeroed(group_count + 1, sizeof *groups->first);
    groups->items = memory_zeroed(item_count, sizeof *groups->items);
    for (size_t i = 0; i < item_count; i++)
        groups->first[group_of(schedule, i)]++;
    for (size_t i = 0; i < group_count; i++)
        groups->first[i + 1] += groups->first[i];
    for (size_t i = item_count; i-- > 0;)
        groups->items[--groups->first[group_of(schedule, i)]] = (uint32_t)i;
}

static uint32_t step_of_link(const struct schedule *schedule, size_t link)
{
    return schedule->links[link].step;
}

static uint32_t sync_point_of_link(const struct schedule *schedule, size_t link)
{
    return schedule->links[link].sync_point;
}

static uint32_t component_of_piece(const struct schedule *schedule, size_t piece)
{
    return schedule->pieces[piece].component;
}

void schedule_index_links(struct schedule *schedule)
{
    regroup(schedule, &schedule->links_by_step, schedule->step_count, schedule->link_count,
            step_of_link);
    regroup(schedule, &schedule->links_by_sync_point, schedule->sync_point_count,
            schedule->link_count, sync_point_of_link);
}

void schedule_build(struct schedule *schedule, const struct replay_processes *processes,
                    const bool *waits, size_t component_count)
{
    *schedule = (struct schedule){
        .component_count = component_count,
        .teams = memory_zeroed(processes->count, sizeof *schedule->teams),
        .replayed_count = processes->count,
    };
    struct pending_transfers transfers = {0};
    for (uint32_t i = 0; i < processes->count; i++) {
        schedule->teams[i] =
            replay_threads_add(schedule, &processes->items[i], i, waits, &transfers);
        schedule->workers += schedule->teams[i];
    }
    messages_match(schedule, &transfers);
    free(transfers.items);
    regroup(schedule, &schedule->pieces_by_component, component_count, schedule->piece_count,
            component_of_piece);

    calibrate_times(schedule);
    handshakes_infer(schedule);
    calibrate_costs(schedule);
    work_moves_find(schedule);
}

void schedule_release(struct schedule *schedule)
{
    free(schedule->threads);
    free(schedule->steps);
    free(schedule->pieces);
    free(schedule->sync_points);
    free(schedule->links);
    free(schedule->teams);
    release_groups(&schedule->links_by_step);
    release_groups(&schedule->links_by_sync_point);
    release_groups(&schedule->pieces_by_component);
}

struct effort schedule_work_of(const struct schedule *schedule, uint32_t component)
{
    const struct groups *pieces = &schedule->pieces_by_component;
    struct effort sum = {0};
    for (uint32_t i = pieces->first[component]; i < pieces->first[component + 1]; i++)
        effort_add(&sum, schedule->pieces[pieces->items[i]].effort, 1);
    return sum;
}
