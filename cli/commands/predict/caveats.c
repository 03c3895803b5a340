/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "cli/commands/predict/prediction.h"

#define NOTABLE_SHARE 0.05

static void warn_of_processes(struct prediction *prediction)
{
    const struct replay_processes *processes = &prediction->processes;
    struct profile *profile = &prediction->profile;
    if (processes->cut != CUT_NONE)
        profile_warn_incomplete(
            profile, "only the first %s is replayed, since %s",
            prediction_time(prediction->schedule.measured).text,
            processes->cut == CUT_BY_LIMIT
                ? "a timeline reached its limit; raise it with -s native.MaxTimeline=SIZE"
                : "the recording dropped calls after that");
    if (processes->job_size > processes->count)
        profile_warn_incomplete(profile,
                                "only %zu of the job's %" PRIu64
                                " ranks %s replayed; waits for the others are kept as measured",
                                processes->count, processes->job_size,
                                processes->count == 1 ? "is" : "are");
    if (processes->left_out > 0)
        profile_warn(
            profile,
            "%zu other process%s left out, since only MPI shows how processes wait for each "
            "other; --process chooses one",
            processes->left_out, processes->left_out == 1 ? " is" : "es are");
}

static void warn_of_messages(struct prediction *prediction)
{
    const struct schedule *schedule = &prediction->schedule;
    const struct doubts *doubts = &schedule->doubts;
    struct profile *profile = &prediction->profile;
    if (doubts->unmatched_sends + doubts->unmatched_receives + doubts->incomplete_collectives > 0)
        profile_warn(profile,
                     "%" PRIu64 " send%s, %" PRIu64 " receive%s and %" PRIu64
                     " collective%s lack a partner; the time in those calls is kept as measured",
                     doubts->unmatched_sends, text_plural(doubts->unmatched_sends),
                     doubts->unmatched_receives, text_plural(doubts->unmatched_receives),
                     doubts->incomplete_collectives, text_plural(doubts->incomplete_collectives));
    if (doubts->impossible_waits > 0)
        profile_warn(profile,
                     "as the messages pair off, %" PRIu64
                     " call%s could never have returned; the time in those is kept as measured",
                     doubts->impossible_waits, text_plural(doubts->impossible_waits));

    double kept = 0;
    for (size_t i = 0; i < schedule->step_count; i++) {
        const struct step *step = &schedule->steps[i];
        kept += step->is_setup ? 0 : effort_time(step->call) - step->copying;
    }
    double share = share_of(kept, schedule->measured * (double)schedule->replayed_count);
    if (share > NOTABLE_SHARE)
        profile_warn(profile,
                     "%.0f%% of the ranks' time is in MPI calls, and not explained by a late peer "
                     "or by the network; no prediction changes it",
                     100 * share);
}

static void warn_of_peers(struct prediction *prediction)
{
    const struct predict_request *request = prediction->request;
    const struct schedule *schedule = &prediction->schedule;
    struct profile *profile = &prediction->profile;
    bool has_network = schedule->messages + schedule->collectives > 0;
    bool has_hooks = false;
    for (size_t i = 0; i < prediction->processes.count; i++)
        has_hooks |= prediction->processes.items[i].process->has_hooks;

    if (!has_hooks)
        profile_warn(profile, "note: the job called no hooks, so all its work is " NAME_NONE);
    if (schedule->workers == 1)
        profile_warn(profile, "only one thread at a time is known to have run hooks or MPI, so "
                              "there is no peer to take any work");
    else if (!has_network && schedule->replayed_count > 1)
        profile_warn(profile, "the ranks exchanged no messages, so they are taken as independent");
    if (!has_network && (!isnan(request->latency) || !isnan(request->per_byte)))
        profile_warn(profile, "there are no messages for --latency or --bandwidth to change");
    else if (!isnan(request->per_byte) && schedule->network.per_byte <= 0)
        profile_warn(profile, "no message showed the recorded bandwidth, so --bandwidth can only "
                              "add time");
    if (schedule->workers > 1 &&
        schedule->doubts.active_time < (1 + NOTABLE_SHARE) * schedule->doubts.covered_time)
        profile_warn(profile, "the threads hardly ever worked at once; if that is because they "
                              "shared a core, record again with a core for each");
    if (schedule->phases > 0)
        profile_warn(profile, "note: how threads wait for each other is inferred: an instant at "
                              "which none is in a hook is taken to be a barrier");
}

static void warn_of_work(struct prediction *prediction)
{
    const struct schedule *schedule = &prediction->schedule;
    struct effort all = {0};
    double most_idle = 0;
    uint32_t idlest = COMPONENT_NONE;
    for (uint32_t i = 0; i < schedule->component_count; i++) {
        struct effort work = schedule_work_of(schedule, i);
        effort_add(&all, work, 1);
        if (work.idle > most_idle) {
            most_idle = work.idle;
            idlest = i;
        }
    }
    double share = share_of(all.idle, effort_time(all));
    if (prediction->processes.lacks_cpu_time)
        profile_warn(&prediction->profile,
                     "note: no CPU time was recorded, so sleeping and I/O count as computing");
    if (share > NOTABLE_SHARE && !prediction->request->is_cpu_only)
        profile_warn(
            &prediction->profile,
            "%.0f%% of the work was time off the CPU, most of all in %s. It moves with its "
            "component, which suits sleeping and I/O. If there were too few cores, record "
            "again or use --cpu-time; if it waits for other threads, use --waits",
            100 * share, prediction->profile.components[idlest].label);
}

void prediction_add_caveats(struct prediction *prediction)
{
    warn_of_processes(prediction);
    warn_of_messages(prediction);
    warn_of_peers(prediction);
    warn_of_work(prediction);
    if (fabs(prediction_error(prediction)) > NOTABLE_SHARE)
        profile_warn(&prediction->profile,
                     "the unchanged replay is %.0f%% off, so the model does not fit this job",
                     100 * fabs(prediction_error(prediction)));
    if (prediction->savings.left_out > 0)
        profile_warn(&prediction->profile,
                     "note: to save time, %zu component%s with at most %s of work each %s not "
                     "replayed; --all ranks every one",
                     prediction->savings.left_out, text_plural(prediction->savings.left_out),
                     prediction_time(prediction->savings.most_left_out).text,
                     prediction->savings.left_out == 1 ? "was" : "were");
}
