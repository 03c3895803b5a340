/* SPDX-License-Identifier: MIT */
#include "nolibc/secret_names.h"

#include "nolibc/text.h"

/* Each list has a blank after each of its words. */
#define SECRET_ENDINGS                                                                        \
    "password passwd passphrase passcode secret token apikey accesskey secretkey privatekey " \
    "authkey credential credentials bearer "
#define SHORT_NAMES \
    "auth authz creds jwt keypass masterauth pass pw pwd requirepass sshpass storepass "
/* After these, PAT means a personal access token. Elsewhere it means a pattern. */
#define ISSUERS "ado azure devops gh git github gitlab "
#define KINDS_OF_KEY                                                                      \
    "access account api app auth client deploy encryption license master private secret " \
    "session signing subscription "
/* --no-password, --max-token 5 */
#define HARMLESS_QUALIFIERS \
    "ask bos disable eos max min no num pad per prompt skip unk use without "
#define HARMLESS_KEYS "cache foreign group index join lookup partition primary public sort "
#define KINDS_OF_PASS "band first high last low multi one render second single third two "
/* PASSWORD_FILE, TOKEN_COUNT */
#define HARMLESS_ENDINGS                                                                     \
    "count dir endpoint env fd file id len length limit name path policy prompt size stdin " \
    "timeout ttl type uri url "

struct part {
    const char *start;
    const char *end;
};

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* The last part before `end` of db_password2, --db-password or dbPassword. It may be empty. */
static struct part part_before(const char *name, const char *end)
{
    while (end > name && !algprof_is_letter(end[-1]))
        end--;

    const char *start = end;
    while (start > name && algprof_is_letter(start[-1]) &&
           !(start < end && is_upper(*start) && !is_upper(start[-1])))
        start--;
    return (struct part){start, end};
}

static bool is_in(struct part part, const char *list)
{
    return algprof_text_is_listed(part.start, (size_t)(part.end - part.start), list);
}

/* For names that are run together, as PGPASSWORD is. */
static bool has_secret_ending(struct part part)
{
    for (; part.start < part.end; part.start++)
        if (is_in(part, SECRET_ENDINGS))
            return true;
    return false;
}

static enum algprof_secrecy secrecy_of_part(const char *name, struct part last)
{
    struct part before = part_before(name, last.start);
    bool is_alone = before.start == before.end;

    if (is_in(before, HARMLESS_QUALIFIERS))
        return ALGPROF_NOT_SECRET;
    if (has_secret_ending(last) || (is_in(last, "key ") && is_in(before, KINDS_OF_KEY)))
        return ALGPROF_SECRET;
    if (is_in(last, "authorization cookie "))
        return ALGPROF_SECRET_HEADER;
    if ((is_in(last, SHORT_NAMES) && !is_in(before, KINDS_OF_PASS)) ||
        (is_in(last, "pat ") && is_in(before, ISSUERS)))
        return ALGPROF_SECRET_UNLESS_PLAIN;
    if (is_in(last, "secrets tokens ") ||
        (is_alone && is_in(last, "key ") && (*name == '-' || is_upper(last.end[-1]))))
        return ALGPROF_SECRET_UNLESS_WORD;
    if (is_in(last, "key sig signature "))
        return ALGPROF_SECRET_IN_QUERY;
    if (*name == '-' && (is_in(last, "user ") || (is_alone && is_in(last, "u "))))
        return ALGPROF_SECRET_AFTER_COLON;
    return ALGPROF_NOT_SECRET;
}

static bool is_variable(const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (algprof_is_letter(name[i]) && !is_upper(name[i]))
            return false;
    return true;
}

enum algprof_secrecy algprof_secrecy_of(const char *name, size_t length)
{
    struct part part = part_before(name, name + length);
    enum algprof_secrecy secrecy = secrecy_of_part(name, part);

    if (secrecy == ALGPROF_SECRET || is_in(part, HARMLESS_ENDINGS))
        return secrecy;

    bool is_in_capitals = is_variable(name, length);
    struct part kind = part_before(name, part.start);
    if (is_in_capitals && is_in(part, "key ") && kind.start < kind.end &&
        !is_in(kind, HARMLESS_KEYS))
        return ALGPROF_SECRET_UNLESS_PLAIN;
    /* A name often goes on to say what the secret is for: DB_PASSWORD_PROD. But an option such as
     * --token-budget is about the tokens of a text. */
    bool may_be_of_text = !is_in_capitals && !is_in(part, "value ");
    for (; kind.start < kind.end; kind = part_before(name, kind.start))
        if (secrecy_of_part(name, kind) == ALGPROF_SECRET &&
            !(may_be_of_text && is_in(kind, "token ")))
            return ALGPROF_SECRET;
    return secrecy;
}
