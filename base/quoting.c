/* SPDX-License-Identifier: MIT */
#include "base/quoting.h"

#include <stdlib.h>
#include <string.h>

#include "base/escape.h"

#define BLANKS " \t\n"

static bool escapes(const char *at, char quote)
{
    return at[0] == '\\' && (quote == '\0' || (quote == '"' && strchr("$`\"\\\n", at[1]) != NULL));
}

/* Returns where the word ends, or NULL if it does not. */
static const char *copy_word(const char *at, char *out)
{
    char quote = '\0';
    for (; *at != '\0' && (quote != '\0' || strchr(BLANKS, *at) == NULL); at++) {
        if (escapes(at, quote)) {
            if (*++at == '\0')
                return NULL;
            if (*at != '\n')
                *out++ = *at;
        } else if (*at == quote) {
            quote = '\0';
        } else if (quote == '\0' && (*at == '\'' || *at == '"')) {
            quote = *at;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
    return quote == '\0' ? at : NULL;
}

bool words_add_quoted(struct words *words, const char *text)
{
    char *word = memory_zeroed(strlen(text) + 1, 1);
    while (text != NULL && *(text += strspn(text, BLANKS)) != '\0') {
        if (text[0] == '\\' && text[1] == '\n')
            text += 2;
        else if ((text = copy_word(text, word)) != NULL)
            words_add(words, word);
    }
    free(word);
    return text != NULL;
}

char *words_quote(const struct words *words)
{
    struct words shown = words_without_secrets(words->items);
    for (size_t i = 0; i < shown.count; i++) {
        char *word = shown.items[i];
        shown.items[i] = i > 0 ? escape_shell_argument(word) : escape_shell(word);
        free(word);
    }
    char *line = words_join(&shown, " ");
    words_release(&shown);
    return line;
}
