/* SPDX-License-Identifier: MIT */
/* The exit statuses of the algprof command. */
#ifndef ALGPROF_BASE_STATUS_H
#define ALGPROF_BASE_STATUS_H

enum status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2, /* or bad settings */
    STATUS_REGRESSION = 3,
    /* `run` leaves the low numbers to the job. */
    STATUS_NOT_STARTED = 125,
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
};

#endif
