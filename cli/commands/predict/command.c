/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/message.h"
#include "cli/commands/predict/prediction.h"
#include "cli/common/warnings.h"
#include "dumps/format.h"
#include "dumps/run/directory.h"

/* What the user said of each component. */
struct roles {
    bool *waits;
    bool *moves;
    bool *spreads;
};

/* The journals know of killed processes, and of hooks that were not timed. */
static bool load_journals(struct prediction *prediction)
{
    const struct predict_request *request = prediction->request;
    struct names journals = {0};
    directory_list(request->path, FORMAT_JOURNAL_PREFIX, &journals);
    bool has_any = journals.count > 0;
    names_release(&journals);
    if (has_any)
        return query_load(&request->query, &prediction->profile, (struct profile_scope){0},
                          &request->path, 1);
    profile_init(&prediction->profile, (struct profile_scope){0});
    return true;
}

static bool load(struct prediction *prediction)
{
    const struct predict_request *request = prediction->request;
    struct read_error error;
    if (!load_journals(prediction))
        return false;
    if (!recording_load(&prediction->recording, &prediction->profile, request->path, &error)) {
        say("%s", error.message);
        return false;
    }
    replay_processes_choose(&prediction->processes, &prediction->recording, request->pid);
    if (prediction->recording.count == 0)
        say("%s has no timeline. To record one, give 'algprof run --native -s native.Timeline=yes' "
            "a job that calls hooks or MPI",
            request->path);
    else if (prediction->processes.count == 0 && request->pid != 0)
        say("%s has no timeline of a process %" PRIu64
            "; the files are named " FORMAT_TIMELINE_PREFIX "HOST.PID.IMAGE",
            request->path, request->pid);
    else if (prediction->processes.count == 0)
        say("the timelines in %s are empty: the job called no hook and no MPI, or MaxTimeline is "
            "too small",
            request->path);
    return prediction->processes.count > 0;
}

/* A text is tried as a component first, and then as Component.hook. */
static bool mark_named(struct profile *profile, const char *text, bool *marks)
{
    bool is_name = false;
    bool is_found = false;
    profile_match_components(profile, text);
    for (size_t i = 0; i < profile->component_ids.count; i++)
        is_name |= profile->components[i].named;
    for (size_t i = 0; i < profile->component_ids.count; i++) {
        if (is_name ? profile->components[i].named : profile->components[i].named_in_full)
            marks[i] = is_found = true;
    }
    return is_found;
}

static bool mark_all(struct prediction *prediction, const struct names *texts, bool *marks)
{
    for (size_t i = 0; i < texts->count; i++) {
        if (!mark_named(&prediction->profile, texts->texts[i], marks)) {
            say("there is no component '%s'; 'algprof predict %s' lists them", texts->texts[i],
                prediction->request->path);
            return false;
        }
    }
    return true;
}

static int assign_roles(struct prediction *prediction, struct roles *roles)
{
    const struct predict_request *request = prediction->request;
    size_t count = prediction->profile.component_ids.count;
    roles->waits = memory_zeroed(count, sizeof *roles->waits);
    roles->moves = memory_zeroed(count, sizeof *roles->moves);
    roles->spreads = memory_zeroed(count, sizeof *roles->spreads);
    if (!mark_all(prediction, &request->waits, roles->waits) ||
        !mark_all(prediction, &request->moved, roles->moves) ||
        !mark_all(prediction, &request->spread, roles->spreads))
        return STATUS_FAILED;
    for (size_t i = 0; i < count; i++) {
        if (roles->waits[i] + roles->moves[i] + roles->spreads[i] > 1)
            return usage_error("predict", "give %s to only one of --move, --spread and --waits",
                               prediction->profile.components[i].label);
    }
    return KEEP_GOING;
}

/* Warns of each marked component that has no work. The caller frees the items. */
static struct component_list list_marked(struct prediction *prediction, const bool *marks,
                                         uint32_t **items)
{
    const struct schedule *schedule = &prediction->schedule;
    size_t count = 0;
    *items = memory_zeroed(schedule->component_count, sizeof **items);
    for (uint32_t i = 0; i < schedule->component_count; i++) {
        if (!marks[i])
            continue;
        (*items)[count++] = i;
        if (effort_time(schedule_work_of(schedule, i)) <= 0)
            profile_warn(&prediction->profile, "%s has no work of its own in this replay",
                         prediction->profile.components[i].label);
    }
    return (struct component_list){*items, count};
}

/* NULL if the ranks stay where they were. The caller frees it. */
static uint32_t *place_ranks(const struct prediction *prediction)
{
    const struct predict_request *request = prediction->request;
    const struct replay_processes *processes = &prediction->processes;
    if (request->processors == 0 && request->place_count == 0)
        return NULL;
    uint32_t *processors = memory_zeroed(processes->count, sizeof *processors);
    struct table numbers = {0};
    for (size_t i = 0; i < processes->count; i++) {
        uint64_t place =
            request->place_count > 0
                ? request->places[processes->items[i].process->rank % request->place_count]
                : i * request->processors / processes->count;
        processors[i] = table_intern(&numbers, (struct key){.detail = place});
    }
    table_release(&numbers);
    return processors;
}

static void replay_changes(struct prediction *prediction, const struct roles *roles)
{
    const struct predict_request *request = prediction->request;
    struct network recorded = prediction->schedule.network;
    uint32_t *moved = NULL;
    uint32_t *spread = NULL;
    uint32_t *processors = place_ranks(prediction);
    struct what_if what_if = {
        .moved = list_marked(prediction, roles->moves, &moved),
        .spread = list_marked(prediction, roles->spreads, &spread),
        .is_cpu_only = request->is_cpu_only,
        .processors = processors,
        /* A single process has all the processors to itself. */
        .cores = prediction->processes.count == 1 ? (uint32_t)request->processors : 0,
        .has_network = !isnan(request->latency) || !isnan(request->per_byte),
        .network.latency = isnan(request->latency) ? recorded.latency : request->latency,
        .network.per_byte = isnan(request->per_byte) ? recorded.per_byte : request->per_byte,
    };
    prediction->changed = replay(&prediction->schedule, &what_if);
    free(processors);
    free(spread);
    free(moved);
}

static int check_places(const struct prediction *prediction)
{
    size_t places = prediction->request->place_count;
    if (places > 0 && prediction->processes.count == 1)
        return usage_error("predict",
                           "--place is for several ranks; --processors works on threads");
    if (places > prediction->processes.job_size)
        return usage_error("predict", "--place has %zu entries, but the job had %" PRIu64 " ranks",
                           places, prediction->processes.job_size);
    return KEEP_GOING;
}

static void predict(struct prediction *prediction, const struct roles *roles)
{
    const struct predict_request *request = prediction->request;
    struct schedule *schedule = &prediction->schedule;
    schedule_build(schedule, &prediction->processes, roles->waits,
                   prediction->profile.component_ids.count);
    struct what_if base = {.is_cpu_only = request->is_cpu_only};
    prediction->replayed = replay(schedule, &(struct what_if){0});
    prediction->baseline = base.is_cpu_only ? replay(schedule, &base) : prediction->replayed;
    if (request->changes.count > 0)
        replay_changes(prediction, roles);
    else
        savings_rank(&prediction->savings, schedule, &base, request->ranks_all);
    prediction_add_caveats(prediction);
    if (request->is_json) {
        prediction_print_json(prediction, stdout);
    } else {
        warnings_print(&prediction->profile, 0);
        prediction_print_text(prediction, stdout);
    }
}

static int predict_main(int argc, char **argv)
{
    struct predict_request request;
    struct prediction prediction = {.request = &request};
    struct roles roles = {0};
    int status = predict_request_parse(&request, argc, argv);
    if (status == KEEP_GOING)
        status = load(&prediction) ? check_places(&prediction) : STATUS_FAILED;
    if (status == KEEP_GOING)
        status = assign_roles(&prediction, &roles);
    if (status == KEEP_GOING) {
        predict(&prediction, &roles);
        status = STATUS_OK;
    }
    free(roles.waits);
    free(roles.moves);
    free(roles.spreads);
    free(prediction.savings.rows);
    schedule_release(&prediction.schedule);
    replay_processes_release(&prediction.processes);
    recording_release(&prediction.recording);
    profile_release(&prediction.profile);
    predict_request_release(&request);
    return status;
}

const struct command command_predict = {
    .name = "predict",
    .run = predict_main,
    .summary = "predict how long a parallel job would take after a change",
    .usage = {"algprof predict [WHAT-IF]... [OPTION]... DIRECTORY"},
    .description =
        "Predicts how long a job would take after a change. To do so, it replays a run that was "
        "made with 'algprof run --native -s native.Timeline=yes'. Without a WHAT-IF, it lists the "
        "components by the time that moving or spreading their work would save.",
    .options = predict_option_table,
    .operands = OPERANDS_DIRECTORY,
};
