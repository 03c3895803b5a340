/* SPDX-License-Identifier: MIT */
/* The function that a user means by a name, which may be only part of the real one. */
#ifndef ALGPROF_CLI_COMMON_FUNCTION_CHOICE_H
#define ALGPROF_CLI_COMMON_FUNCTION_CHOICE_H

#include <stdio.h>

#include "analysis/views/view.h"

struct function_choice {
    char *name;             /* in full, or what several overloads have in common */
    struct names names;     /* of each overload, the costliest first */
    struct table functions; /* subjects */
    uint64_t calls; /* this and the inclusive cost leave out the calls of one overload by another */
    cost_t self[PROFILE_MAX_METRICS];
    cost_t inclusive[PROFILE_MAX_METRICS];
};

/* Looks among the functions of the scope's component; the profile must keep BY_FUNCTION. Unless
 * one matches, or the overloads of one name, lists the candidates by `metric`. Release the choice
 * only after success. */
bool function_choose(struct function_choice *choice, const struct profile *profile,
                     const char *text, size_t metric);
/* Its name, costs and calls, and the overloads if there are several. */
void function_choice_print(const struct function_choice *choice, size_t metric, FILE *stream);
void function_choice_release(struct function_choice *choice);

#endif
