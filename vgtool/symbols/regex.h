/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Perl-style patterns, from a PCRE2 that is linked into the tool if the system has a static one. */
#ifndef ALGPROF_VGTOOL_SYMBOLS_REGEX_H
#define ALGPROF_VGTOOL_SYMBOLS_REGEX_H

#include "vgtool/base/names.h"

#include "pub_tool_basics.h"

typedef struct Regex Regex;

/* False in a tool that was built without PCRE2; nothing else here may then be called. */
Bool regex_init(void);

/* Lives for ever. One that is not valid matches nothing. */
Regex *regex_new(const HChar *pattern);
/* The same for one that may match anywhere in a text, and not only the whole. */
Regex *regex_new_for_search(const HChar *pattern);
Bool regex_matches(Regex *regex, const HChar *text);
/* What a named group caught in the last match, whose text must still be there; or 0. */
Name regex_group(const Regex *regex, const HChar *group);

#endif
