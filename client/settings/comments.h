/* SPDX-License-Identifier: MIT */
/* A ';' starts a comment, but people also put one between items and between settings. */
#ifndef ALGPROF_CLIENT_SETTINGS_COMMENTS_H
#define ALGPROF_CLIENT_SETTINGS_COMMENTS_H

#include <stdbool.h>

#include "client/settings/source.h"

/* Where the word ends that starts here. */
const char *algprof_skip_word(const char *text);

/* Whether one of algprof's settings and its sign follow this ';'. */
bool algprof_comment_has_setting(const char *sign);

/*
 * Warns if the comment at this ';', which follows a value, reads as a setting or as more items.
 * With `wants_numbers`, an item starts with a digit.
 */
void algprof_comment_check(const struct algprof_source *source, const char *sign,
                           bool wants_numbers);

#endif
