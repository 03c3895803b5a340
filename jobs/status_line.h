/* SPDX-License-Identifier: MIT */
/*
 * One line of status on the terminal of standard error, which a job is writing to as well.
 *
 * The bottom row is taken out of the scrolling region, and each update is one write that puts the
 * cursor back, so the job's lines, whole or partial, are never touched. All zero is hidden.
 */
#ifndef ALGPROF_JOBS_STATUS_LINE_H
#define ALGPROF_JOBS_STATUS_LINE_H

#include <stdbool.h>

struct status_line {
    unsigned rows; /* the terminal's size when the row was taken; 0 while it is not */
    unsigned columns;
    bool in_title; /* where the size is unknown, the window's title serves */
};

bool status_line_is_possible(void);
/* Follows a change of size. Hides the line while we are in the background, or a program has the
 * terminal in raw mode. `text` is ASCII. */
void status_line_show(struct status_line *line, const char *text);
void status_line_hide(struct status_line *line);

#endif
