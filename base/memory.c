/* SPDX-License-Identifier: MIT */
#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void memory_exhausted(void)
{
    fputs("algprof: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

static void *checked(void *memory)
{
    if (memory == NULL)
        memory_exhausted();
    return memory;
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(count > 0 ? count : 1, size));
}

void *memory_resize(void *array, size_t count, size_t size)
{
    return checked(reallocarray(array, count > 0 ? count : 1, size));
}

void *memory_extend(void *array, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if (array != NULL && (count & (count - 1)) != 0)
        return array;
    return memory_resize(array, count * 2, size);
}

char *text_copy(const char *text)
{
    return checked(strdup(text));
}

char *text_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    return text;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

FILE *text_stream_open(struct text_stream *out)
{
    return out->stream = checked(open_memstream(&out->text, &out->size));
}

char *text_stream_close(struct text_stream *out)
{
    if (ferror(out->stream) || fclose(out->stream) != 0)
        memory_exhausted();
    return out->text;
}
