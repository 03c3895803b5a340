/* SPDX-License-Identifier: MIT */
#include "dumps/run/endings.h"

#include <inttypes.h>
#include <signal.h>

static struct key key_of(struct profile *profile, const struct process *process,
                         struct sent_signal signal)
{
    return (struct key){
        names_add(&profile->names, process->run), names_add(&profile->names, process->host),
        pair_of((uint32_t)signal.target, (uint32_t)signal.number << 1 | signal.is_to_group)};
}

void endings_add_signal(struct profile *profile, const struct process *sender,
                        struct sent_signal signal)
{
    table_intern(&profile->signals, key_of(profile, sender, signal));
    profile->known_forks += signal.number == SIGKILL;
}

static bool was_sent(struct profile *profile, const struct process *process, uint64_t number)
{
    struct sent_signal to_it = {number, process->pid, false};
    struct sent_signal to_group = {number, process->group, true};
    return table_find(&profile->signals, key_of(profile, process, to_it)) != NOT_FOUND ||
           table_find(&profile->signals, key_of(profile, process, to_group)) != NOT_FOUND;
}

static bool was_ended_by_job(struct profile *profile, const struct process *process)
{
    if (process->parent == 0)
        return false;
    /* SIGPIPE is how a pipeline ends the programs whose output it no longer needs. */
    if (process->state == PROCESS_CUT_SHORT)
        return process->fatal_signal == SIGPIPE ||
               was_sent(profile, process, process->fatal_signal);
    /* Until Valgrind has loaded the program, any signal kills it without a word. */
    if (process->state == PROCESS_LOADING && was_sent(profile, process, SIGTERM))
        return true;
    return process->state != PROCESS_UNRECORDED && !process->has_collected &&
           was_sent(profile, process, SIGKILL);
}

static const char *describe_ending(const struct process *process)
{
    switch (process->state) {
    case PROCESS_LOADING:
        return "never reached its first instruction";
    case PROCESS_RUNNING:
        return "was killed or aborted, or still runs; its costs since its last dump are missing";
    case PROCESS_CUT_SHORT:
        return "was cut short by a signal; its costs up to then are included";
    default:
        return NULL;
    }
}

void endings_judge(struct profile *profile)
{
    for (size_t i = 0; i < profile->process_ids.count; i++) {
        struct process *process = &profile->processes[i];
        if (was_ended_by_job(profile, process))
            process->state = PROCESS_ENDED;
        if (describe_ending(process) != NULL)
            profile_warn_incomplete(profile, "process %" PRIu64 " (%.*s) %s", process->pid,
                                    PROCESS_QUOTED_LENGTH, process->command,
                                    describe_ending(process));
    }
}
