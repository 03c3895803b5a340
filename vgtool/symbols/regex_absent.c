/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Replaces regex.c where there is no static PCRE2. The library then matches the components, and
 * [hooks] is refused. */
#include "vgtool/symbols/regex.h"

#include "pub_tool_libcassert.h"

Bool regex_init(void)
{
    return False;
}

Regex *regex_new(const HChar *pattern)
{
    tl_assert(False);
    return NULL;
}

Regex *regex_new_for_search(const HChar *pattern)
{
    return regex_new(pattern);
}

Bool regex_matches(Regex *regex, const HChar *text)
{
    return False;
}

Name regex_group(const Regex *regex, const HChar *group)
{
    return 0;
}
