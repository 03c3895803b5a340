/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/jump_targets.h"

#include "vgtool/base/memory.h"
#include "vgtool/symbols/objects.h"

/* A retranslation costs as much as some thousands of mispredicted jumps. */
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

/* Misra and Gries's count of the frequent items in a stream. */
static void vote(JumpTargets *jumps, Addr target)
{
    for (UInt i = 0; i < JUMP_TARGETS_KEPT; i++) {
        if (jumps->targets[i] == target) {
            jumps->votes[i]++;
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

static void finish_watching(JumpTargets *jumps)
{
    if (jumps->votes[1] > jumps->votes[0]) {
        JumpTargets old = *jumps;
        for (UInt i = 0; i < JUMP_TARGETS_KEPT; i++) {
            jumps->targets[i] = old.targets[1 - i];
            jumps->votes[i] = old.votes[1 - i];
        }
    }
    jumps->next_finished = finished;
    finished = jumps;
}

void jump_targets_watch(JumpTargets *jumps, Addr target)
{
    if (jump_targets_are_known(jumps))
        return;
    vote(jumps, target);
    if (--jumps->runs_left == 0)
        finish_watching(jumps);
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
