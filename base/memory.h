/* SPDX-License-Identifier: MIT */
/*
 * Allocation for the algprof command. Without memory these end the program with a message, so
 * nothing that runs inside a user's job may call them. The caller frees each result.
 */
#ifndef ALGPROF_BASE_MEMORY_H
#define ALGPROF_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#define PRINTF_LIKE(format_index, first_index) \
    __attribute__((format(printf, format_index, first_index)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* -1, 0 or 1, as qsort() wants it. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

_Noreturn void memory_exhausted(void);

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
/* Makes room for one more item in an array that has only ever grown by this function. */
void *memory_extend(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
/* Adds an item to such an array, and counts it. */
#define APPEND(array, count, ...)                                            \
    do {                                                                     \
        (array) = memory_extend(array, count, sizeof(__typeof__(*(array)))); \
        (array)[count] = __VA_ARGS__;                                        \
        (count)++;                                                           \
    } while (0)

char *text_copy(const char *text) __attribute__((returns_nonnull));
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *text_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0)
    __attribute__((returns_nonnull));

/* A text that is written through a stream. It must stay in place until it is closed. */
struct text_stream {
    FILE *stream;
    char *text;
    size_t size;
};

FILE *text_stream_open(struct text_stream *out) __attribute__((returns_nonnull));
char *text_stream_close(struct text_stream *out);

#endif
