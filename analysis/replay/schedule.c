/* SPDX-License-Identifier: MIT */
#include "analysis/replay/schedule.h"

#include <stdlib.h>

uint32_t schedule_add_gate(struct schedule *schedule, struct gate gate)
{
    schedule->gates = memory_extend(schedule->gates, schedule->gate_count, sizeof gate);
    schedule->gates[schedule->gate_count] = gate;
    return (uint32_t)schedule->gate_count++;
}

static void add_link(struct schedule *schedule, struct link link)
{
    schedule->links = memory_extend(schedule->links, schedule->link_count, sizeof link);
    schedule->links[schedule->link_count++] = link;
}

void schedule_add_signal(struct schedule *schedule, uint32_t leg, uint32_t gate)
{
    schedule->gates[gate].signals++;
    add_link(schedule, (struct link){.leg = leg, .gate = gate, .is_signal = true});
}

void schedule_add_await(struct schedule *schedule, uint32_t leg, uint32_t gate)
{
    add_link(schedule, (struct link){.leg = leg, .gate = gate});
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

static uint32_t leg_of_link(const struct schedule *schedule, size_t link)
{
    return schedule->links[link].leg;
}

static uint32_t gate_of_link(const struct schedule *schedule, size_t link)
{
    return schedule->links[link].gate;
}

static uint32_t component_of_piece(const struct schedule *schedule, size_t piece)
{
    return schedule->pieces[piece].component;
}

void schedule_index_links(struct schedule *schedule)
{
    regroup(schedule, &schedule->links_by_leg, schedule->leg_count, schedule->link_count,
            leg_of_link);
    regroup(schedule, &schedule->links_by_gate, schedule->gate_count, schedule->link_count,
            gate_of_link);
}

void schedule_build(struct schedule *schedule, const struct cast *cast, const bool *waits,
                    size_t component_count)
{
    *schedule = (struct schedule){
        .component_count = component_count,
        .teams = memory_zeroed(cast->count, sizeof *schedule->teams),
        .member_count = cast->count,
    };
    struct postings postings = {0};
    for (uint32_t i = 0; i < cast->count; i++) {
        schedule->teams[i] = lanes_add(schedule, &cast->members[i], i, waits, &postings);
        schedule->workers += schedule->teams[i];
    }
    messages_pair_off(schedule, &postings);
    free(postings.items);
    regroup(schedule, &schedule->pieces_by_component, component_count, schedule->piece_count,
            component_of_piece);

    calibrate_times(schedule);
    handshakes_infer(schedule);
    calibrate_costs(schedule);
    handovers_find(schedule);
}

void schedule_release(struct schedule *schedule)
{
    free(schedule->lanes);
    free(schedule->legs);
    free(schedule->pieces);
    free(schedule->gates);
    free(schedule->links);
    free(schedule->teams);
    release_groups(&schedule->links_by_leg);
    release_groups(&schedule->links_by_gate);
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
