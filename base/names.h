/* SPDX-License-Identifier: MIT */
/*
 * A set of strings, numbered from 0 in order of arrival. It keeps its own copies, which stay in
 * place until it is released. All zero is an empty set.
 */
#ifndef ALGPROF_BASE_NAMES_H
#define ALGPROF_BASE_NAMES_H

#include "base/memory.h"
#include "base/slots.h"

struct names {
    char **texts;
    size_t count;
    struct slots index;
};

/* The text's number, or NOT_FOUND. */
uint32_t names_find(const struct names *names, const char *text);
/* The text's number, new or old. */
uint32_t names_add(struct names *names, const char *text);
/* The same, and it frees the text. */
uint32_t names_take(struct names *names, char *text);
/* These three add a text too, and return the set's copy. */
const char *names_keep(struct names *names, const char *text);
const char *names_add_format(struct names *names, const char *format, ...) PRINTF_LIKE(2, 3);
const char *names_add_vformat(struct names *names, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);
/* All the texts, in order. The caller frees the result. */
char *names_join(const struct names *names, const char *separator);
/* As "A", "A and B" or "A and 2 more". The caller frees it. */
char *names_abridge(const struct names *names);
void names_release(struct names *names);

#endif
