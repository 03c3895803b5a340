/* SPDX-License-Identifier: MIT */
/* The option --over: which workers a report's mean, minimum and maximum range over. */
#ifndef ALGPROF_CLI_COMMON_OVER_H
#define ALGPROF_CLI_COMMON_OVER_H

#include "analysis/views/balance.h"
#include "cli/options/parse.h"

/* All zero is the default: threads where the files tell them apart, and nothing for one worker. */
struct over {
    bool is_given;
    enum worker_kind kind;
};

extern const struct command_option option_over;

/* Adds what the scope's functions, and the rows of this kind, need. */
void over_widen_scope(const struct over *over, const struct view_kind *kind,
                      struct profile_scope *scope);
/* Gives the view this balance if there is one to show, and notes in the profile why not, where the
 * user would expect one. Release the balance either way. */
void over_apply(const struct over *over, struct profile *profile, struct view *view,
                struct balance *balance);

#endif
