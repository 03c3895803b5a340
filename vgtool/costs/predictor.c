/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/predictor.h"

/* The manual gives 14 bits in all. With this split, the counts agree with callgrind's. */
#define HISTORY_BITS 7
#define ADDRESS_BITS (14 - HISTORY_BITS)

#define TARGET_COUNT 512

enum {
    STRONGLY_NOT_TAKEN,
    WEAKLY_NOT_TAKEN,
    WEAKLY_TAKEN,
    STRONGLY_TAKEN
};

Bool predictor_misses_conditional(Addr branch, Bool taken)
{
    static UChar states[1 << HISTORY_BITS][1 << ADDRESS_BITS];
    static UWord history;
    UChar *state = &states[history % (1 << HISTORY_BITS)][branch % (1 << ADDRESS_BITS)];
    Bool predicted = *state >= WEAKLY_TAKEN;

    *state += (taken && *state != STRONGLY_TAKEN) - (!taken && *state != STRONGLY_NOT_TAKEN);
    history = history << 1 | taken;
    return predicted != taken;
}

Bool predictor_misses_indirect(Addr branch, Addr target)
{
    static Addr targets[TARGET_COUNT];
    Addr predicted = targets[branch % TARGET_COUNT];

    targets[branch % TARGET_COUNT] = target;
    return predicted != target;
}
