/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/jump_targets.h"

#include "vgtool/base/memory.h"
#include "vgtool/symbols/objects.h"

/* A retranslation costs as much as about a thousand mispredicted jumps. */
#define RUNS_TO_WATCH 2000

static JumpTargets *finished;

JumpTargets *jump_targets_at(Addr address)
{
    JumpTargets **jumps = (JumpTargets **)map_at(&object_at(address)->jump_targets, address);

    if (!*jumps) {
        *jumps = memory_permanent(sizeof(JumpTargets));
        (*jumps)->runs_left = RUNS_TO_WATCH;
    }
    return *jumps;
}

static void add_vote(JumpTargets *jumps, UInt rank)
{
    Addr target = jumps->targets[rank];
    UInt votes = jumps->votes[rank] + 1;

    for (; rank > 0 && jumps->votes[rank - 1] < votes; rank--) {
        jumps->targets[rank] = jumps->targets[rank - 1];
        jumps->votes[rank] = jumps->votes[rank - 1];
    }
    jumps->targets[rank] = target;
    jumps->votes[rank] = votes;
}

/* Misra and Gries's count of the frequent items in a stream. */
static void vote(JumpTargets *jumps, Addr target)
{
    for (UInt i = 0; i < JUMP_TARGETS_KEPT; i++) {
        if (jumps->targets[i] == target) {
            add_vote(jumps, i);
            return;
        }
    }
    for (UInt i = 0; i < JUMP_TARGETS_KEPT; i++) {
        if (jumps->votes[i] == 0) {
            jumps->targets[i] = target;
            jumps->votes[i] = 1;
            return;
        }
    }
    for (UInt i = 0; i < JUMP_TARGETS_KEPT; i++)
        jumps->votes[i]--;
}

void jump_targets_watch(JumpTargets *jumps, Addr target)
{
    if (jump_targets_are_known(jumps))
        return;
    vote(jumps, target);
    if (--jumps->runs_left == 0) {
        jumps->next_finished = finished;
        finished = jumps;
    }
}

Addr jump_target_by_rank(const JumpTargets *jumps, UInt rank)
{
    return jump_targets_are_known(jumps) && jumps->votes[rank] >= RUNS_TO_WATCH / 16
               ? jumps->targets[rank]
               : 0;
}

void jump_targets_forget(Addr start, Addr end)
{
    for (JumpTargets *jumps = finished; jumps; jumps = jumps->next_finished)
        for (UInt i = 0; i < JUMP_TARGETS_KEPT; i++)
            if (start <= jumps->targets[i] && jumps->targets[i] < end)
                jumps->targets[i] = 0;
}
