/* SPDX-License-Identifier: MIT */
/* Splits a text into words by a POSIX shell's quotes and backslashes. Nothing is expanded. */
#ifndef ALGPROF_BASE_QUOTING_H
#define ALGPROF_BASE_QUOTING_H

#include <stdbool.h>

#include "base/words.h"

/* Adds to the words. False if a quote is not closed, or a backslash ends the text. */
bool words_add_quoted(struct words *words, const char *text);
/* The reverse, for people to read, so with secrets hidden. The caller frees it. */
char *words_quote(const struct words *words);

#endif
