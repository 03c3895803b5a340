/* SPDX-License-Identifier: MIT */
#include "history/secrets.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "dumps/text.h"

#define BLANKS " \t\r\n"
#define WORD_BOUNDS BLANKS "'\"=:@,;&()"

/* Empty if there is nothing to hide. */
struct span {
    const char *start;
    const char *end;
};

static bool is_key_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '-';
}

static bool ends_as_key(const char *start, const char *end)
{
    static const char *const endings[] = {"password",   "passwd",     "passphrase", "secret",
                                          "token",      "apikey",     "api_key",    "api-key",
                                          "_pwd",       "_pass",      "-pass",      "secret_key",
                                          "secret-key", "access_key", "access-key"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t length = strlen(endings[i]);
        if ((size_t)(end - start) >= length && strncasecmp(end - length, endings[i], length) == 0)
            return true;
    }
    return false;
}

bool secrets_is_key(const char *key)
{
    return ends_as_key(key, key + strlen(key));
}

static const char *find(struct span span, char wanted)
{
    const char *found = memchr(span.start, wanted, (size_t)(span.end - span.start));
    return found != NULL ? found : span.end;
}

/* Of a URL less its scheme. People leave @, / and ? unescaped, so in doubt this takes more. */
static struct span password_in(struct span url, bool may_be_token)
{
    const char *slash = find(url, '/');
    const char *first_at = find(url, '@');
    const char *query = find((struct span){first_at < slash ? first_at : slash, url.end}, '?');
    /* After the ?, an @ is part of a value, if there is an = before it. */
    const char *limit = find((struct span){query, url.end}, '=');
    const char *at = memrchr(url.start, '@', (size_t)(limit - url.start));
    const char *colon = find(url, ':');
    if (at != NULL && colon < at && colon < slash)
        return (struct span){colon + 1, at};
    return (struct span){url.start, may_be_token && first_at < slash ? first_at : url.start};
}

char *secrets_url_password(const char *url)
{
    const char *rest = strstr(url, "://");
    if (rest == NULL)
        return NULL;
    struct span span = password_in((struct span){rest + strlen("://"), url + strlen(url)}, false);
    return span.start < span.end ? text_format("%.*s", (int)(span.end - span.start), span.start)
                                 : NULL;
}

static const char *end_of_value(const char *value, const char *stops)
{
    const char *end = value;
    char quote = '\0';
    for (; *end != '\0' && (quote != '\0' || strchr(stops, *end) == NULL); end++) {
        if (*end == '\\' && end[1] != '\0')
            end++;
        else if (*end == quote)
            quote = '\0';
        else if (end == value && (*end == '\'' || *end == '"'))
            quote = *end;
    }
    return end;
}

/* The secret that this word of the text announces. A lone URL may have blanks in it. */
static struct span secret_after(const char *text, struct span word, bool is_lone_url)
{
    const char *rest = text_after(word.end, "://");
    if (rest != NULL)
        return password_in((struct span){rest, rest + strcspn(rest, is_lone_url ? "" : BLANKS)},
                           strncasecmp(word.start, "http", strlen("http")) == 0);
    struct span none = {word.end, word.end};
    if (!ends_as_key(word.start, word.end))
        return none;
    const char *value = word.end + strspn(word.end, " ");
    bool is_in_query = word.start > text && strchr("?&", word.start[-1]) != NULL;
    if (*value == '=')
        value += 1 + (value > word.end ? strspn(value + 1, " ") : 0);
    else if (*word.start != '-' || value == word.end || text_after(value, "--") != NULL)
        return none;
    const char *stops_in_query = is_lone_url ? "&" : "&" BLANKS;
    return (struct span){value, end_of_value(value, is_in_query ? stops_in_query : BLANKS)};
}

static struct span known_at(const char *text, const char *place, const struct names *known)
{
    if (known != NULL && (place == text || strchr(WORD_BOUNDS, place[-1]) != NULL)) {
        for (size_t i = 0; i < known->count; i++) {
            const char *rest = text_after(place, known->texts[i]);
            if (rest != NULL && strchr(WORD_BOUNDS, *rest) != NULL)
                return (struct span){place, rest};
        }
    }
    return (struct span){place, place};
}

static void mark(bool *is_secret, const char *text, struct span span)
{
    memset(is_secret + (span.start - text), true, (size_t)(span.end - span.start));
}

static char *hide(const char *text, const struct names *known, bool is_lone_url)
{
    size_t length = strlen(text);
    bool *is_secret = memory_zeroed(length + 1, sizeof *is_secret);
    for (const char *place = text; *place != '\0'; place++) {
        mark(is_secret, text, known_at(text, place, known));
        if (place > text && is_key_character(place[-1]))
            continue;
        struct span word = {place, place};
        while (is_key_character(*word.end))
            word.end++;
        mark(is_secret, text, secret_after(text, word, is_lone_url));
    }

    char *hidden = memory_zeroed(length + 1, strlen(SECRET_MASK));
    char *out = hidden;
    for (size_t i = 0; i < length; i++) {
        if (!is_secret[i])
            *out++ = text[i];
        else if (!is_secret[i + 1])
            out = stpcpy(out, SECRET_MASK);
    }
    free(is_secret);
    return hidden;
}

char *secrets_hide(const char *text, const struct names *known)
{
    return hide(text, known, text_after(text + strcspn(text, ":" BLANKS), "://") != NULL);
}

char *secrets_hide_in_message(const char *message)
{
    return hide(message, NULL, false);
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

/* A warning quotes only the start of a command, which may stop in the middle of a password. */
static void hide_in_warnings(struct profile *profile, const struct names *known)
{
    struct names warnings = {0};
    for (size_t i = 0; i < profile->warnings.count; i++) {
        char *warning = text_copy(profile->warnings.texts[i]);
        for (size_t j = 0; strchr(warning, '(') != NULL && j < profile->process_ids.count; j++) {
            const char *command = profile->processes[j].command;
            char *quoted = text_format("(%.*s)", PROCESS_QUOTED_LENGTH, command);
            if (strstr(warning, quoted) != NULL) {
                char *hidden = secrets_hide(command, known);
                char *safe = text_format("(%.*s)", PROCESS_QUOTED_LENGTH, hidden);
                warning = text_replace(warning, quoted, safe);
                free(safe);
                free(hidden);
            }
            free(quoted);
        }
        char *hidden = secrets_hide(warning, known);
        names_add(&warnings, hidden);
        free(hidden);
        free(warning);
    }
    names_release(&profile->warnings);
    profile->warnings = warnings;
}

static const char *hide_name(struct profile *profile, const char *text, const struct names *known)
{
    char *hidden = secrets_hide(text, known);
    const char *kept = names_keep(&profile->names, hidden);
    free(hidden);
    return kept;
}

void secrets_hide_in_profile(struct profile *profile, const struct names *known)
{
    hide_in_warnings(profile, known);
    for (size_t i = 0; i < profile->process_ids.count; i++)
        profile->processes[i].command = hide_name(profile, profile->processes[i].command, known);
    const char *command = profile_setup(profile, SETUP_COMMAND);
    if (command != NULL)
        profile_set_setup(profile, SETUP_COMMAND, hide_name(profile, command, known));
}
