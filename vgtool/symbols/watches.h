/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The functions that an option or the [hooks] settings name. Each function is matched once, when
 * its code is first seen, so calls to the others cost nothing extra.
 */
#ifndef ALGPROF_VGTOOL_SYMBOLS_WATCHES_H
#define ALGPROF_VGTOOL_SYMBOLS_WATCHES_H

#include "intervals/rules.h"
#include "vgtool/base/names.h"
#include "vgtool/symbols/signature.h"

#include "pub_tool_basics.h"

/* What a function's entry and exit mean to the controller. */
typedef struct FunctionHook {
    Name plain_name;
    SymbolKind kind;
    Bool is_event;
    Bool is_incident;
    Bool is_component;
    Name component, hook;
    UChar component_argument, hook_argument; /* from 1; where not 0, they replace the names */
} FunctionHook;

/* Must come before any function is matched. */
void watches_add_rules(const struct algprof_rules *rules);

Bool watches_exist(void);
Bool watches_may_match_addresses(void);
/* Each address that is given as a function's name, as an offset in its object; then 0. */
Addr watches_address(UWord index);
/* Whether a function of this name would be watched if it ran. */
Bool watches_would_match(const HChar *symbol);
/* The same for a name that the job has just given to generated code. */
Bool watches_would_match_generated(const HChar *name);

/* Returns a function's set of WatchAction. With WATCH_HOOK, it also sets `hook`. */
UChar watches_actions_of(Name name, Name file, Bool has_symbol, const FunctionHook **hook);

/* Whether a selector, such as an entry of ProfiledAlgs, is the component's name, or is the entry of
 * [hooks] that made the component. Neither need match that name as a regular expression. */
Bool watches_select(const HChar *selector, const HChar *component);

/* Calls `report` for each pattern. `advice` says why it has not matched, or is NULL if it has. */
void watches_report(void (*report)(const HChar *pattern, const HChar *advice));

#endif
