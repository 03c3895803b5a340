/* SPDX-License-Identifier: MIT */
#include "nolibc/secrets.h"

#include "nolibc/secret_names.h"
#include "nolibc/text.h"

#define BLANKS " \t\r\n"
#define QUOTES "'\""
#define CLOSERS ",;)]}&|"
#define SMALL_LETTERS "abcdefghijklmnopqrstuvwxyz"
#define SCHEMES "apikey basic bearer digest negotiate ntlm oauth token "

enum {
    SHORTEST_BARE_TOKEN = 20,
    LONGEST_NUMBER = 8,
    LONGEST_EXTENSION = 5,
    SHORTEST_KNOWN_SECRET = 6, /* so that "false" or "4096" is not hidden wherever it stands */
};

/* All zero is none. */
struct span {
    const char *start;
    const char *end;
};

struct scan {
    struct span text;
    bool is_in_lone_url; /* the whole argument is a URL, so a blank does not end it */
    char option;         /* the letter by which the program last named takes a password, or 0 */
    bool option_is_joined;
    bool is_for_oracle; /* whose logins are USER/PASSWORD@DATABASE */
};

static bool is_one_of(char c, const char *set)
{
    for (; *set; set++)
        if (c == *set)
            return true;
    return false;
}

static bool is_name_character(char c)
{
    return algprof_is_digit(c) || algprof_is_letter(c) || is_one_of(c, "_-.");
}

static struct span name_at(const char *at)
{
    struct span name = {at, at};

    while (is_name_character(*name.end))
        name.end++;
    return name;
}

static size_t length_of(struct span span)
{
    return (size_t)(span.end - span.start);
}

static bool is_in(struct span span, const char *list)
{
    return algprof_text_is_listed(span.start, length_of(span), list);
}

static bool is_number(struct span span)
{
    while (span.start < span.end && algprof_is_digit(*span.start))
        span.start++;
    return span.start == span.end;
}

/* The span's end, if it has none of these. */
static const char *find(struct span span, const char *set)
{
    while (span.start < span.end && *span.start && !is_one_of(*span.start, set))
        span.start++;
    return span.start;
}

static const char *find_from(const struct scan *scan, const char *at, const char *set)
{
    return find((struct span){at, scan->text.end}, set);
}

static const char *skip(const char *at, const char *set)
{
    while (is_one_of(*at, set))
        at++;
    return at;
}

static const char *skip_blanks(const char *at)
{
    while (is_one_of(*at, BLANKS) || (at[0] == '\\' && at[1] == '\n'))
        at++;
    return at;
}

/* Over blanks, or on to the next argument. */
static const char *skip_gap(const struct scan *scan, const char *at)
{
    return !*at && at < scan->text.end ? at + 1 : skip_blanks(at);
}

/* The text's start counts as following a blank. */
static char before(const struct scan *scan, const char *at)
{
    return (char)(at > scan->text.start ? at[-1] : ' ');
}

static struct span word_before(const struct scan *scan, const char *at)
{
    while (at > scan->text.start && (!at[-1] || is_one_of(at[-1], BLANKS QUOTES)))
        at--;

    struct span word = {at, at};
    while (is_name_character(before(scan, word.start)))
        word.start--;
    return word;
}

/* Whether an argument or a quoted text starts here, and is not a script as after sh -ec. */
static bool starts_argument(const struct scan *scan, const char *at)
{
    if (before(scan, at) && !is_one_of(before(scan, at), QUOTES))
        return false;

    struct span word = word_before(scan, at);
    return length_of(word) < 2 || word.start[0] != '-' || word.start[1] == '-' ||
           word.end[-1] != 'c';
}

/* Where this quote, or for a zero the argument, ends. */
static const char *find_closing(const char *at, char quote)
{
    for (; *at && *at != quote; at++)
        at += *at == '\\' && at[1];
    return at;
}

/* The end of \"TEXT\", as a script inside another has it, or NULL if none starts here. */
static const char *skip_escaped_quotes(const char *start)
{
    const char *quote = skip(start, "\\");

    if (quote == start || !is_one_of(*quote, QUOTES))
        return NULL;
    for (const char *at = quote + 1; *at;) {
        const char *next = skip(at, "\\");
        if (*next == *quote && next - at == quote - start)
            return next + 1;
        at = next + (*next != '\0');
    }
    return NULL;
}

/* One word as a shell would take it, less any quote or semicolon that closes something else. */
static struct span word_at(const char *start, const char *stops)
{
    const char *quoted = skip_escaped_quotes(start);
    const char *at = quoted ? quoted : start;

    if (quoted && is_one_of(*at, QUOTES CLOSERS))
        return (struct span){start, at};
    while (*at && !is_one_of(*at, stops)) {
        bool is_last = !at[1] || is_one_of(at[1], BLANKS CLOSERS);
        if (is_last && at > start && is_one_of(*at, QUOTES ";"))
            break;
        if (is_one_of(*at, QUOTES) && *find_closing(at + 1, *at)) {
            at = find_closing(at + 1, *at) + 1;
            if (is_one_of(*at, CLOSERS))
                break;
        } else {
            at += *at == '\\' && at[1] ? 2 : 1;
        }
    }
    return (struct span){start, at};
}

/* All of an argument is one value, whatever blanks it has. */
static struct span value_at(const struct scan *scan, const char *at)
{
    return before(scan, at) ? word_at(at, BLANKS) : (struct span){at, find_closing(at, '\0')};
}

static struct span joined_value(const struct scan *scan, struct span name, const char *at)
{
    if (is_one_of(before(scan, name.start), "?&"))
        return word_at(at, scan->is_in_lone_url ? "&" : "&" BLANKS);
    if (starts_argument(scan, name.start) && before(scan, at) && !is_one_of(*name.end, QUOTES "\\"))
        return (struct span){at, find_closing(at, before(scan, name.start))};
    return value_at(scan, at);
}

/* In prose, a colon follows many a name that has no value. */
static bool takes_colon(const struct scan *scan, struct span name)
{
    bool is_switch =
        before(scan, name.start) == '/' && !is_name_character(before(scan, name.start - 1));

    return *name.start == '-' || is_switch || !before(scan, name.start) ||
           is_one_of(before(scan, name.start), QUOTES) ||
           is_in(word_before(scan, name.start), "-h --header ");
}

/* True for --verbose and --out=FILE. Anything else after --password is taken for its value. */
static bool is_long_option(const char *at)
{
    return algprof_text_after(at, "--") && !is_name_character(*skip(at, "-_" SMALL_LETTERS));
}

/* The value in NAME=VALUE, ["NAME"] = VALUE, "NAME": VALUE, NAME: VALUE or --NAME VALUE. */
static struct span value_of(const struct scan *scan, struct span name, bool is_header)
{
    const char *after = name.end + (name.end[0] == '\\' && is_one_of(name.end[1], QUOTES));
    if (is_one_of(*after, QUOTES))
        after += after[1] == ']' ? 2 : 1;
    const char *sign = skip_blanks(after);

    if (*sign == '=')
        return joined_value(scan, name, sign > after ? skip_blanks(sign + 1) : sign + 1);
    if (*after == ':' && after[1] != ':' && (is_header || takes_colon(scan, name)))
        return joined_value(scan, name, skip_gap(scan, after + 1));

    /* A list in a script may have the option and its value: ["--token", "VALUE"] */
    const char *next = skip_gap(scan, after + (after > name.end && *after == ','));
    if (*name.start != '-' || next == after || is_long_option(next))
        return (struct span){0};
    return value_at(scan, next);
}

static struct span without_scheme(const struct scan *scan, struct span value)
{
    struct span scheme = name_at(value.start);
    const char *next = skip_gap(scan, scheme.end);

    if (!is_in(scheme, SCHEMES) || next == scheme.end)
        return value;
    return next < value.end ? (struct span){next, value.end} : value_at(scan, next);
}

/* The password in USER:PASSWORD, but not in 1000:1000 or a URL. */
static struct span after_colon(struct span value)
{
    struct span rest = {find(value, ":") + 1, value.end};

    if (rest.start >= rest.end || *rest.start == '/' || is_number(rest))
        return (struct span){0};
    rest.end -= is_one_of(*value.start, QUOTES) && rest.end[-1] == *value.start;
    return rest;
}

/* True for values such as 2,2n, user_id, certs/host.pem and {input}. */
static bool is_ordinary(struct span value)
{
    const char *start = skip(value.start, QUOTES);
    const char *end = value.end - (value.end > start && is_one_of(value.end[-1], QUOTES));
    const char *dot = end;

    if (end - start <= 2 || is_one_of(*start, "/.~${") ||
        is_in((struct span){start, end}, "value "))
        return true;
    if (algprof_is_digit(*start) && end - start <= LONGEST_NUMBER)
        return true;
    if (skip(start, "-_.," SMALL_LETTERS) >= end && end - start < SHORTEST_BARE_TOKEN)
        return true;
    while (dot > start && is_one_of(dot[-1], SMALL_LETTERS))
        dot--;
    return dot > start && dot[-1] == '.' && end - dot <= LONGEST_EXTENSION;
}

static struct span named_secret(const struct scan *scan, struct span name)
{
    enum algprof_secrecy secrecy = algprof_secrecy_of(name.start, length_of(name));
    bool is_in_query = is_one_of(before(scan, name.start), "?&");
    struct span none = {0};

    if (secrecy == ALGPROF_NOT_SECRET || name.end[-1] == '.')
        return none;

    struct span value = value_of(scan, name, secrecy == ALGPROF_SECRET_HEADER);
    if (!value.start)
        return none;
    switch (secrecy) {
    case ALGPROF_SECRET_UNLESS_PLAIN:
        if (*value.start == '/' && is_in(name, "pwd "))
            return none;
        return length_of(value) <= 2 && is_number(value) ? none : value;
    case ALGPROF_SECRET_UNLESS_WORD:
        return is_in_query || !is_ordinary(value) ? value : none;
    case ALGPROF_SECRET_IN_QUERY:
        return is_in_query ? value : none;
    case ALGPROF_SECRET_AFTER_COLON:
        return after_colon(value);
    case ALGPROF_SECRET_HEADER:
        return without_scheme(scan, value);
    default:
        return value;
    }
}

/* People leave @, / and ? in a password unescaped, so in doubt this takes more. */
static struct span url_password(struct scan *scan, struct span scheme)
{
    scan->is_in_lone_url |= !before(scan, scheme.start);
    struct span url = {scheme.end + (scheme.end[2] == '/' ? sizeof "://" : sizeof ":/") - 1, NULL};
    url.end = find_from(scan, url.start, scan->is_in_lone_url ? "" : BLANKS);
    bool is_web = is_in(scheme, "http https ");
    const char *slash = find(url, "/");
    const char *colon = find(url, ":");
    const char *first_at = find(url, "@");
    const char *query = find((struct span){first_at < slash ? first_at : slash, url.end}, "?");

    /* After the ?, an @ is part of a value, if there is an = before it. */
    const char *at = find((struct span){query, url.end}, "=") - 1;
    while (at > colon && *at != '@')
        at--;
    if (colon < slash && colon < at && !(is_web && is_number((struct span){colon + 1, slash})))
        return (struct span){colon + 1, at};
    /* A token may stand in the place of the user. */
    return is_web && first_at < slash ? (struct span){url.start, first_at} : (struct span){0};
}

/* The password in USER:PASSWORD@HOST, but not in a mail address or in IMAGE:TAG@sha256:DIGEST. */
static struct span login_password(const struct scan *scan, struct span user)
{
    struct span password = {user.end + 1, find_from(scan, user.end + 1, "@/:=" BLANKS)};

    if (is_one_of(before(scan, user.start), ":/") || *password.end != '@' ||
        is_in(user, "mailto ") || algprof_text_after(password.end, "@sha256:"))
        return (struct span){0};
    return password;
}

/* The password in USER/PASSWORD@DATABASE. To other programs that is a path: actions/checkout@v4 */
static struct span oracle_password(struct scan *scan, struct span user)
{
    scan->is_for_oracle |= is_in(user, "expdp impdp rman sqlldr sqlplus ") ||
                           (is_in(user, "oracle ") && before(scan, user.start) == ':');
    if (!scan->is_for_oracle || *user.end != '/' || before(scan, user.start) == '/')
        return (struct span){0};

    struct span password = {user.end + 1, find_from(scan, user.end + 1, "@" BLANKS)};
    return *password.end == '@' ? password : (struct span){0};
}

/* Some issuers give their tokens a fixed prefix, so that scanners can find them. */
static bool is_bare_token(struct span name)
{
    static const char *const marks[] = {"ghp_",    "gho_",     "ghs_",     "ghu_",    "github_pat_",
                                        "glpat-",  "glcbt-",   "xoxb-",    "xoxp-",   "sk_live_",
                                        "sk-ant-", "sk-proj-", "eyJhbGci", "eyJ0eXAi"};

    for (size_t i = 0; length_of(name) >= SHORTEST_BARE_TOKEN && i < sizeof marks / sizeof *marks;
         i++)
        if (algprof_text_after(name.start, marks[i]))
            return true;
    return false;
}

/* A single letter means a password only to certain programs. */
static struct span short_option_value(struct scan *scan, struct span name)
{
    bool is_mysql = is_in(name, "mariadb mysql mysqladmin mysqldump ");

    if (is_mysql || is_in(name, "login mongo mongosh redis-cli sshpass ")) {
        scan->option = is_in(name, "redis-cli ") ? 'a' : 'p';
        scan->option_is_joined = is_mysql;
    }
    if (!scan->option || name.start[0] != '-' || name.start[1] != scan->option)
        return (struct span){0};
    scan->option = 0;

    const char *rest = name.start + 2;
    if (skip_gap(scan, rest) == rest)
        return joined_value(scan, name, rest);
    return scan->option_is_joined ? (struct span){0} : value_at(scan, skip_gap(scan, rest));
}

/* The secret that this name is, or that follows it. */
static struct span secret_of(struct scan *scan, struct span name)
{
    /* A URL that was opened as a file is now part of a path, and has lost a slash. */
    if (algprof_text_after(name.end, before(scan, name.start) == '/' ? ":/" : "://"))
        return url_password(scan, name);
    if (*name.end == '/' && is_in(name, "hooks.slack.com "))
        return word_at(name.end + 1, BLANKS);
    if (is_bare_token(name))
        return name;
    if (is_in(name, "bearer ") && skip_gap(scan, name.end) > name.end &&
        (*name.start == 'B' || (*name.end && starts_argument(scan, name.start))))
        return value_at(scan, skip_gap(scan, name.end));

    struct span secret = short_option_value(scan, name);
    if (!secret.start)
        secret = named_secret(scan, name);
    if (!secret.start)
        secret = oracle_password(scan, name);
    if (!secret.start && *name.end == ':' && algprof_text_after(name.start, "-u"))
        secret = after_colon(value_at(scan, name.start));
    return !secret.start && *name.end == ':' ? login_password(scan, name) : secret;
}

static bool needs_mask(const struct scan *scan, struct span secret)
{
    if (!secret.start)
        return false;

    /* Arguments may have been joined since, and then the mask seems to be only a value's start. */
    const char *rest = algprof_text_after(secret.start, ALGPROF_SECRET_MASK);
    if (rest && (!*rest || is_one_of(*rest, BLANKS QUOTES CLOSERS)))
        return false;
    /* An empty argument would vanish when they are joined. */
    return secret.start < secret.end || !before(scan, secret.start);
}

static char *copy(char *out, const char *start, const char *end)
{
    /* Volatile, or the compiler would turn the loop into a call to memmove. */
    for (const volatile char *at = start; at < end; at++)
        *out++ = *at;
    return out;
}

size_t algprof_secrets_hide(char *hidden, const char *text, size_t size)
{
    static const char mask[] = ALGPROF_SECRET_MASK;
    struct scan scan = {.text = {text, text + size}};
    char *out = hidden;

    for (const char *at = text; at < scan.text.end;) {
        struct span name = name_at(at);
        struct span secret = name.end > at ? secret_of(&scan, name) : (struct span){0};
        const char *next = name.end > at ? name.end : at + 1;

        scan.is_in_lone_url &= *at != '\0';
        if (needs_mask(&scan, secret)) {
            out = copy(copy(out, at, secret.start), mask, mask + sizeof mask - 1);
            at = secret.end;
        } else {
            out = copy(out, at, next);
            at = next;
        }
    }
    *out = '\0';
    return (size_t)(out - hidden);
}

/* A short secret may be part of any word by chance, so it counts only as a whole one. */
static bool occurs_at(struct span secret, const char *at, char previous)
{
    for (const char *c = secret.start; c < secret.end; c++, at++)
        if (*c != *at)
            return false;
    return length_of(secret) >= SHORTEST_BARE_TOKEN ||
           (!is_name_character(previous) && !is_name_character(*at));
}

size_t algprof_secrets_hide_variable(char *text, size_t size, const char *variable)
{
    static const char mask[] = ALGPROF_SECRET_MASK;
    struct span name = name_at(variable);
    struct scan scan = {.text = {variable, variable + algprof_text_length(variable)}};
    struct span secret =
        *name.end == '=' && name.end > variable ? named_secret(&scan, name) : (struct span){0};
    char *out = text;
    char previous = '\0';

    if (!secret.start)
        return size;
    secret.end = scan.text.end;
    if (length_of(secret) < SHORTEST_KNOWN_SECRET)
        return size;
    for (const char *at = text; at < text + size;) {
        bool is_secret = occurs_at(secret, at, previous);
        previous = *at;
        out = is_secret ? copy(out, mask, mask + sizeof mask - 1) : copy(out, at, at + 1);
        at += is_secret ? length_of(secret) : 1;
    }
    *out = '\0';
    return (size_t)(out - text);
}

const char *algprof_secrets_url_password(const char *url, size_t *length)
{
    struct scan scan = {{url, url + algprof_text_length(url)}, .is_in_lone_url = true};
    struct span scheme = name_at(url);
    struct span password =
        algprof_text_after(scheme.end, "://") ? url_password(&scan, scheme) : (struct span){0};

    *length = length_of(password);
    return *length > 0 ? password.start : NULL;
}

bool algprof_secrets_is_key(const char *name)
{
    enum algprof_secrecy secrecy = algprof_secrecy_of(name, algprof_text_length(name));

    return secrecy == ALGPROF_SECRET || secrecy == ALGPROF_SECRET_UNLESS_PLAIN ||
           secrecy == ALGPROF_SECRET_HEADER;
}
