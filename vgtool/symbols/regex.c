/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/regex.h"

#include "vgtool/base/arch.h"
#include "vgtool/base/memory.h"
#include "vgtool/journal/journal.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* The ways in which a pattern is used, each compiled when it is first needed. */
typedef enum {
    AS_CHARACTERS,
    AS_BYTES, /* for a name that is not UTF-8 */
    USE_COUNT,
} Use;

struct Regex {
    const HChar *pattern;
    Bool searches;
    Bool is_literal; /* settings may list thousands of plain names */
    pcre2_code *code[USE_COUNT];
    pcre2_match_data *found;
};

Bool regex_init(void)
{
    arch_provide_thread_pointer();
    return regex_matches(regex_new("a+"), "aa");
}

Regex *regex_new(const HChar *pattern)
{
    Regex *regex = memory_permanent(sizeof *regex);

    regex->pattern = name_text(name_of(pattern));
    regex->is_literal = !VG_(strpbrk)(pattern, "\\^$.[|()?*+{");
    return regex;
}

Regex *regex_new_for_search(const HChar *pattern)
{
    Regex *regex = regex_new(pattern);

    regex->searches = True;
    return regex;
}

/* The options are the library's, so that a pattern means the same in both. */
static Int run(Regex *regex, Use use, const HChar *text)
{
    UInt flags = PCRE2_DOTALL | (regex->searches ? 0 : PCRE2_ANCHORED | PCRE2_ENDANCHORED) |
                 (use == AS_CHARACTERS ? PCRE2_UTF : 0);
    PCRE2_SIZE offset;
    Int error;

    if (!regex->code[use])
        regex->code[use] = pcre2_compile((PCRE2_SPTR)regex->pattern, PCRE2_ZERO_TERMINATED, flags,
                                         &error, &offset, NULL);
    if (!regex->code[use])
        return PCRE2_ERROR_NOMATCH;
    if (!regex->found)
        regex->found = pcre2_match_data_create_from_pattern(regex->code[use], NULL);
    return pcre2_match(regex->code[use], (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0,
                       regex->found, NULL);
}

Bool regex_matches(Regex *regex, const HChar *text)
{
    static Bool has_given_up;

    if (regex->is_literal)
        return regex->searches ? VG_(strstr)(text, regex->pattern) != NULL
                               : VG_(strcmp)(regex->pattern, text) == 0;

    Int result = run(regex, AS_CHARACTERS, text);
    if (result <= PCRE2_ERROR_UTF8_ERR1 && result >= PCRE2_ERROR_UTF8_ERR21)
        result = run(regex, AS_BYTES, text);
    if (result < 0 && result != PCRE2_ERROR_NOMATCH && !has_given_up) {
        has_given_up = True;
        journal_warn("the pattern '%.120s' is too costly to match against '%.120s', which is "
                     "therefore not selected (repeats are not reported)",
                     regex->pattern, text);
    }
    return result >= 0;
}

Name regex_group(const Regex *regex, const HChar *group)
{
    PCRE2_UCHAR *caught;
    PCRE2_SIZE length;

    if (!regex->found ||
        pcre2_substring_get_byname(regex->found, (PCRE2_SPTR)group, &caught, &length) != 0)
        return 0;

    Name name = length != 0 ? name_of((const HChar *)caught) : 0;
    pcre2_substring_free(caught);
    return name;
}
