/* SPDX-License-Identifier: MIT */
#include "cli/words.h"

#include <stdlib.h>

void words_add(struct words *words, const char *word)
{
    words_add_format(words, "%s", word);
}

void words_add_format(struct words *words, const char *format, ...)
{
    words->items = memory_resize(words->items, words->count + 2, sizeof *words->items);
    va_list arguments;
    va_start(arguments, format);
    words->items[words->count++] = text_vformat(format, arguments);
    va_end(arguments);
    words->items[words->count] = NULL;
}

void words_release(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){0};
}
