/* SPDX-License-Identifier: MIT */
/* Chooses the rows that a page keeps. */
#ifndef ALGPROF_CLI_HTML_RANKING_H
#define ALGPROF_CLI_HTML_RANKING_H

#include <stddef.h>
#include <stdint.h>

typedef double weigher(size_t index, const void *context);
/* For a context that is an array of doubles. */
weigher weight_in_array;

/* The numbers below `count`, the heaviest first, and otherwise in order. The caller frees them. */
uint32_t *rank_by_weight(size_t count, weigher *weigh, const void *context);

#endif
