/* SPDX-License-Identifier: MIT */
/* The command line of `algprof diagnose`. */
#ifndef ALGPROF_CLI_COMMANDS_DIAGNOSE_REQUEST_H
#define ALGPROF_CLI_COMMANDS_DIAGNOSE_REQUEST_H

#include "analysis/diagnosis/times/terms.h"
#include "base/words.h"
#include "cli/common/query.h"

/* It borrows from the arguments. */
struct diagnose_request {
    struct query query;
    struct words command; /* empty if there are paths instead */
    struct words launcher;
    const char *const *paths;
    size_t path_count;
    const char *directory; /* or NULL */
    const char *history;   /* or NULL */
    const char *page;      /* or NULL */
    double budget;         /* in seconds; 0 is none */
    bool is_json;
    struct thresholds thresholds; /* 0 for each that was not given */
};

extern const struct command_option diagnose_option_table[];

/* Returns KEEP_GOING or an exit status. Release the request either way. */
int diagnose_request_parse(struct diagnose_request *request, int argc, char **argv);
void diagnose_request_release(struct diagnose_request *request);

#endif
