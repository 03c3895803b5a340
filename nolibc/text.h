/* SPDX-License-Identifier: MIT */
/* Strings for code that has no libc. Nothing here allocates, fails or keeps state. */
#ifndef ALGPROF_NOLIBC_TEXT_H
#define ALGPROF_NOLIBC_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A text being built in the caller's buffer. It is always terminated, and cut when it is full. */
struct algprof_text {
    char *buffer;
    size_t size;
    size_t length;
};

struct algprof_text algprof_text_start(char *buffer, size_t size);
void algprof_text_add(struct algprof_text *text, const char *more);
void algprof_text_add_number(struct algprof_text *text, uint64_t number);
/* Adds "Component.hook". */
void algprof_text_add_point(struct algprof_text *text, const char *component, const char *hook);

size_t algprof_text_length(const char *text);
/* As strstr(), for a `wanted` that is not empty. */
char *algprof_text_find(const char *text, const char *wanted);
bool algprof_text_equal(const char *a, const char *b);
bool algprof_text_equal_any_case(const char *a, const char *b);
/* Reads true or false, yes or no, on or off, 1 or 0, in any case. False for any other text. */
bool algprof_text_to_boolean(const char *text, bool *value);
/* Whether these characters, in any case, are a word of the list. Its words are in lower case, and a
 * blank follows each. */
bool algprof_text_is_listed(const char *characters, size_t length, const char *list);

/*
 * How many characters must be added, removed or changed to turn `wanted` into `seen`, whatever
 * their case. ".*" in `wanted` stands for anything. Only the start of a very long `seen` counts.
 */
unsigned algprof_text_distance(const char *wanted, const char *seen);

/* What follows the prefix, or NULL if the text starts otherwise. */
static inline const char *algprof_text_after(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

static inline bool algprof_is_one_of(char c, const char *set)
{
    return c != '\0' && algprof_text_find(set, (const char[]){c, '\0'}) != NULL;
}

/* These three know only ASCII, so that the job's locale does not matter. */
static inline char algprof_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool algprof_is_letter(char c)
{
    return algprof_lower(c) >= 'a' && algprof_lower(c) <= 'z';
}

static inline bool algprof_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

#endif
