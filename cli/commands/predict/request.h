/* SPDX-License-Identifier: MIT */
/* The command line of `algprof predict`. */
#ifndef ALGPROF_CLI_COMMANDS_PREDICT_REQUEST_H
#define ALGPROF_CLI_COMMANDS_PREDICT_REQUEST_H

#include "cli/common/query.h"

struct predict_request {
    struct query query;
    const char *path;
    bool is_json;
    bool ranks_all;
    uint64_t pid; /* or 0 */
    struct names waits;
    bool is_cpu_only;

    struct names changes; /* the what-if options, as they were given */
    struct names moved;
    struct names spread;
    uint64_t *places; /* a processor for each rank in turn */
    size_t place_count;
    uint64_t processors; /* or 0 */
    double latency;      /* nanoseconds, or NAN */
    double per_byte;     /* the same */
};

extern const struct command_option predict_option_table[];

/* Returns KEEP_GOING or an exit status. Release the request either way. */
int predict_request_parse(struct predict_request *request, int argc, char **argv);
void predict_request_release(struct predict_request *request);

#endif
