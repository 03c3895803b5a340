/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What --function or an entry of [hooks] gives: a regular expression, or a name as a report prints
 * it. Many texts could be either, so both are tried. */
#ifndef ALGPROF_VGTOOL_SYMBOLS_FUNCTION_PATTERN_H
#define ALGPROF_VGTOOL_SYMBOLS_FUNCTION_PATTERN_H

#include "vgtool/base/names.h"
#include "vgtool/symbols/signature.h"

#include "pub_tool_basics.h"

typedef struct FunctionPattern FunctionPattern;

/* Lives for ever, and so must the text. */
FunctionPattern *function_pattern_new(const HChar *text);
/* The same, for a text that is no regular expression. It needs no PCRE2. */
FunctionPattern *function_pattern_of_name(const HChar *text);

/* Whether a report may print the function in this way: whole, shortened or raw. */
Bool function_pattern_is_printed(const FunctionPattern *pattern, Signature *signature);
/* The name that the function is to have as a component, valid until the next call; or NULL. */
const HChar *function_pattern_match(FunctionPattern *pattern, Signature *signature);
/* Whether a function of this printed name would be that component. It need not have run yet. */
Bool function_pattern_names_component(const FunctionPattern *pattern, const HChar *component);
/* What a named group caught in the last match, or 0. */
Name function_pattern_group(const FunctionPattern *pattern, const HChar *group);
/* Whether it matches the name without its namespaces and classes. */
Bool function_pattern_matches_end(FunctionPattern *pattern, Signature *signature);

/* The offset in its object, if it is the name of a function without a symbol; otherwise 0. */
Addr function_pattern_address(const FunctionPattern *pattern);

#endif
