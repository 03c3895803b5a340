/* SPDX-License-Identifier: MIT */
/* A component pattern: PCRE2, matched against the whole name. One thread at a time may use it. */
#ifndef ALGPROF_CLIENT_SETTINGS_PATTERN_H
#define ALGPROF_CLIENT_SETTINGS_PATTERN_H

#include "client/settings/source.h"

struct algprof_pattern;

/* 0 if the pattern is valid. Otherwise it fails `source` at its current line. */
int algprof_pattern_check(const char *text, const struct algprof_source *source);

/* `text` must be valid, and outlive the pattern. NULL without memory. */
struct algprof_pattern *algprof_pattern_new(const char *text);
void algprof_pattern_free(struct algprof_pattern *pattern);

/* 1 or 0; or negative if PCRE2 gave up, for want of memory or at its limit on backtracking. */
int algprof_pattern_match(struct algprof_pattern *pattern, const char *name);

#endif
