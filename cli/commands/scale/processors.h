/* SPDX-License-Identifier: MIT */
/* How many cores a job that we start can have. */
#ifndef ALGPROF_CLI_COMMANDS_SCALE_PROCESSORS_H
#define ALGPROF_CLI_COMMANDS_SCALE_PROCESSORS_H

struct processors {
    double count;      /* a quota need not be whole */
    const char *limit; /* what sets it, in words */
};

struct processors processors_available(void);

#endif
