/* SPDX-License-Identifier: MIT */
/* Helpers for strings and paths. A result points into its argument unless stated. */
#ifndef ALGPROF_BASE_TEXT_H
#define ALGPROF_BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>

bool text_equal(const char *a, const char *b);
/* What follows the prefix, or NULL if the text starts otherwise. */
const char *text_after(const char *text, const char *prefix);
bool text_ends_with(const char *whole, const char *end);
#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* The patterns are the shell's, but `*` matches a slash too. */
bool text_matches_any(const char *text, const char *const *patterns);
/* Whether the whole text is a decimal number that fits. */
bool text_to_number(const char *text, uint64_t *number);
/* Cuts white space off both ends, in place. */
char *text_trim(char *text);
/* Takes over the text, and returns it with each `old`, which is not empty, replaced. */
char *text_replace(char *text, const char *old, const char *replacement);
/* The caller frees it. */
char *text_without_secrets(const char *text);
/* "" for one, otherwise "s". */
const char *text_plural(uint64_t count);

const char *path_base(const char *path);
/* These follow links. */
bool path_is_file(const char *path);
bool path_is_directory(const char *path);
/* Whether both exist, and lead to the same file or directory. */
bool paths_are_one_file(const char *a, const char *b);
/* The caller frees these three. The first resolves "." and ".." without following links. */
char *path_normalized(const char *path);
char *path_directory(const char *path);
char *path_join(const char *directory, const char *name);
/* Takes over a path, and returns that of its gzipped form if there is only that. */
char *path_or_gzipped(char *path);

#endif
