/* SPDX-License-Identifier: MIT */
/* What all JSON output shares. A write that fails shows in ferror(stream). */
#ifndef ALGPROF_CLI_COMMON_JSON_H
#define ALGPROF_CLI_COMMON_JSON_H

#include <jansson.h>

#include "base/names.h"

enum {
    JSON_FORMAT_VERSION = 1
};

/* From then on Jansson ends the program without memory, so its results need no check. */
void json_setup(void);

/* The text may hold any bytes. NULL becomes null. */
json_t *json_of_text(const char *text);
/* The same, and frees the text. */
json_t *json_take_text(char *text);
/* null for infinity and NaN, which JSON lacks. */
json_t *json_of_real(double real);
json_t *json_of_count(uint64_t count);
json_t *json_of_names(const struct names *names);

/* Writes `before` as it is, and then the value, which it takes over. With this an outer object is
 * written piece by piece, so that a million rows need not be in memory at once. */
void json_put(FILE *stream, const char *before, json_t *value);

#endif
