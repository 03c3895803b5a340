/* SPDX-License-Identifier: MIT */
#include "client/settings/comments.h"

#include <string.h>
#include <sys/param.h>

#include "client/settings/lines.h"
#include "client/settings/setting_names.h"
#include "nolibc/text.h"
#include "nolibc/unicode.h"

const char *algprof_skip_word(const char *text)
{
    while (*text && !strchr(",;#]", *text) && algprof_skip_blanks(text) == text)
        text = algprof_skip_unit(text);
    return text;
}

bool algprof_comment_has_setting(const char *sign)
{
    struct algprof_key key;

    return algprof_line_key(sign + 1, &key) && strncmp(key.value - 1, "::", 2) != 0 &&
           algprof_setting_find(NULL, key.name);
}

/* Any one word before an equals sign counts, since each kind of file has keys of its own. */
static bool is_assignment(const char *text)
{
    struct algprof_key key;

    return algprof_line_key(text, &key) && key.value[-1] == '=' &&
           algprof_skip_word(text) >= key.name.end;
}

/* True for "B" and "B, C", but not for "the slow one". */
static bool is_list(const char *text)
{
    for (;;) {
        if (*text == '"' || *text == '\'')
            return true;
        text = algprof_skip_blanks(algprof_skip_word(text));
        if (*text != ',')
            return algprof_line_is_done(text) || *text == ']';
        text = algprof_skip_blanks(text + 1);
    }
}

void algprof_comment_check(const struct algprof_source *source, const char *sign,
                           bool wants_numbers)
{
    const char *text = algprof_skip_blanks(sign + 1);
    const char *instead = NULL;

    if (algprof_line_is_done(text))
        return;
    if (algprof_comment_has_setting(sign) || is_assignment(text))
        instead = "give a setting a line of its own";
    else if (is_list(text) && (!wants_numbers || algprof_is_digit(*text)))
        instead = "put a comma before an item";
    /* No more is quoted than a key or a name, since the rest may be a password. */
    size_t length = strcspn(text, " \t=,");
    if (instead)
        algprof_source_warn(source,
                            "';' starts a comment, so the text from '%.*s' on is ignored; %s, or # "
                            "before a comment",
                            (int)MIN(length, ALGPROF_MAX_QUOTED), text, instead);
}
