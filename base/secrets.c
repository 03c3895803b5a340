/* SPDX-License-Identifier: MIT */
#include "base/secrets.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define BLANKS " \t\r\n"
#define WORD_BOUNDS BLANKS "'\"=:@,;&()"

char *secrets_url_password(const char *url)
{
    size_t length = 0;
    const char *password = algprof_secrets_url_password(url, &length);
    return password != NULL ? text_format("%.*s", (int)length, password) : NULL;
}

/* Takes over the text. */
static char *hide_word(char *text, const char *word)
{
    for (size_t done = 0; word[0] != '\0';) {
        const char *found = strstr(text + done, word);
        if (found == NULL)
            break;
        const char *rest = found + strlen(word);
        done = (size_t)(found - text) + 1;
        if ((found > text && !strchr(WORD_BOUNDS, found[-1])) || !strchr(WORD_BOUNDS, *rest))
            continue;
        char *hidden = text_format("%.*s" SECRET_MASK "%s", (int)(found - text), text, rest);
        free(text);
        text = hidden;
    }
    return text;
}

/* Passes the URL as the second of two arguments, so that it is not taken for free text. */
static char *hide_in_url(const char *url)
{
    size_t size = 1 + strlen(url);
    char *arguments = text_format("%c%s", '\0', url);
    char *hidden = memory_zeroed(ALGPROF_SECRETS_ROOM(size), 1);
    size = algprof_secrets_hide(hidden, arguments, size);
    free(arguments);
    return memmove(hidden, hidden + 1, size);
}

char *secrets_hide(const char *text, const struct names *known)
{
    bool is_url = text_after(text + strcspn(text, ":" BLANKS), "://") != NULL;
    char *hidden = is_url ? hide_in_url(text) : text_without_secrets(text);
    for (size_t i = 0; known != NULL && i < known->count; i++)
        hidden = hide_word(hidden, known->texts[i]);
    return hidden;
}

/* Takes over the text, which may be NULL. */
static void learn_from_url(struct names *known, char *text)
{
    if (text == NULL || text[0] == '\0') {
        free(text);
        return;
    }
    names_add(known, text);
    char *out = text;
    for (const char *in = text; *in != '\0'; in++) {
        *out++ = *in;
        if (*in == '%' && isxdigit((unsigned char)in[1]) && isxdigit((unsigned char)in[2])) {
            out[-1] = (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
            in += 2;
        }
    }
    *out = '\0';
    names_add(known, text);
    free(text);
}

void secrets_learn(struct names *known, const char *location)
{
    const char *variable = getenv("PGPASSWORD");
    if (variable != NULL && variable[0] != '\0')
        names_add(known, variable);
    learn_from_url(known, secrets_url_password(location));
    const char *value = strstr(location, "password=");
    if (value != NULL) {
        value += strlen("password=");
        learn_from_url(known, text_format("%.*s", (int)strcspn(value, "&"), value));
    }
}
