/* SPDX-License-Identifier: MIT */
/* Messages for the user. Each call writes one line, in which no byte can act on a terminal. */
#ifndef ALGPROF_BASE_MESSAGE_H
#define ALGPROF_BASE_MESSAGE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/memory.h"

/* To standard error, after "algprof: ", with passwords hidden. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
/* After "warning: ", unless it starts with "note: ". */
void say_warning(const char *text);
void print_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2, 3);

/* Says what is wrong and where the help is. Returns STATUS_USAGE. */
int usage_error(const char *command, const char *format, ...) PRINTF_LIKE(2, 3);
bool is_help_option(const char *argument);

#endif
