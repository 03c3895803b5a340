/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/watches.h"

#include "intervals/text.h"
#include "vgtool/options.h"
#include "vgtool/regex.h"

#include "pub_tool_seqmatch.h"

#define MOST_SUGGESTIONS 3

typedef struct {
    struct algprof_function_rule rule;
    Regex *regex;
    Bool matched;
} Pattern;

static ARRAY_OF(Pattern) patterns;
static ARRAY_OF(Name) symbols_seen; /* only while there is something to look for */
static Bool has_seen_main;

void watches_add_rules(const struct algprof_rules *rules)
{
    for (SizeT i = 0; i < rules->function_count; i++) {
        Pattern pattern = {rules->functions[i], regex_new(rules->functions[i].pattern), False};
        pattern.rule.pattern = name_text(name_of(pattern.rule.pattern));
        ARRAY_PUSH(patterns) = pattern;
    }
}

/* The first pattern of each kind has its way. */
static void apply(FunctionHook *hook, const Pattern *pattern)
{
    const struct algprof_function_rule *rule = &pattern->rule;

    hook->is_event |= rule->kind == ALGPROF_FUNCTION_EVENT;
    hook->is_incident |= rule->kind == ALGPROF_FUNCTION_INCIDENT;
    if (rule->kind != ALGPROF_FUNCTION_COMPONENT || hook->is_component)
        return;

    Name component = regex_group(pattern->regex, "component");
    Name hook_name = regex_group(pattern->regex, "hook");
    hook->is_component = True;
    hook->component = component != 0 ? component : hook->plain_name;
    hook->hook = hook_name != 0 ? hook_name : name_of(ALGPROF_EXECUTE_HOOK);
    hook->component_argument = rule->component_argument;
    hook->hook_argument = rule->hook_argument;
}

/* With no `hook`, only says whether any matches. */
static Bool apply_patterns(FunctionHook *hook, const HChar *name)
{
    Bool any = False;

    for (UWord i = 0; i < patterns.count; i++) {
        if (regex_matches(patterns.items[i].regex, name)) {
            if (!hook)
                return True;
            any = patterns.items[i].matched = True;
            hook->plain_name = name_of(name);
            apply(hook, &patterns.items[i]);
        }
    }
    return any;
}

static Bool match_symbol(FunctionHook *hook, const HChar *symbol)
{
    static Text name;
    SymbolKind kind = signature_plain_name(&name, symbol);

    if (hook)
        hook->kind = kind;
    /* Nobody writes the name of a namespace that has none. */
    return kind != SYMBOL_PIECE && (apply_patterns(hook, text_string(&name)) ||
                                    (signature_remove(&name, "(anonymous namespace)::") &&
                                     apply_patterns(hook, text_string(&name))));
}

static void find_hook(Function *function)
{
    FunctionHook hook = {0};

    if (match_symbol(&hook, name_text(function->name))) {
        function->hook = VG_(memcpy)(memory_permanent(sizeof hook), &hook, sizeof hook);
        function->watches |= WATCH_HOOK;
    }
}

Bool watches_exist(void)
{
    return options.watches.count + patterns.count != 0;
}

Bool watches_may_match_addresses(void)
{
    for (UWord i = 0; i < options.watches.count; i++)
        if (VG_(strchr)("0*?", options.watches.items[i].pattern[0]))
            return True;
    return False;
}

void watches_judge(Function *function, Bool has_symbol)
{
    for (UWord i = 0; i < options.watches.count; i++) {
        Watch *watch = &options.watches.items[i];
        if (VG_(string_match)(watch->pattern, name_text(function->name))) {
            function->watches |= watch->action;
            watch->matched = True;
        }
    }
    if (!has_symbol || !watches_exist())
        return;
    ARRAY_PUSH(symbols_seen) = function->name;
    has_seen_main |= VG_(strcmp)(name_text(function->name), "main") == 0;
    if (patterns.count != 0)
        find_hook(function);
}

/* `regex` is NULL for one of callgrind's patterns, which is matched with the parameters. */
static Bool is_near(const HChar *pattern, Regex *regex, const HChar *plain_name)
{
    const HChar *last_scope = VG_(strrchr)(plain_name, ':');

    if (regex ? regex_matches(regex, last_scope ? last_scope + 1 : plain_name)
              : VG_(string_match)(pattern, plain_name))
        return True;
    return VG_(strlen)(plain_name) <= 2 * VG_(strlen)(pattern) &&
           algprof_text_distance(pattern, plain_name) <= 1 + VG_(strlen)(pattern) / 6;
}

static Bool is_near_any(const HChar *symbol)
{
    static Text name;
    Bool any = False;

    signature_plain_name(&name, symbol);
    for (UWord i = 0; i < options.watches.count && !any; i++)
        any = is_near(options.watches.items[i].pattern, NULL, text_string(&name));
    for (UWord i = 0; i < patterns.count && !any; i++)
        any = is_near(patterns.items[i].rule.pattern, patterns.items[i].regex, text_string(&name));
    return any;
}

Bool watches_would_match(const HChar *symbol)
{
    for (UWord i = 0; i < options.watches.count; i++)
        if (VG_(string_match)(options.watches.items[i].pattern, symbol))
            return True;
    if (patterns.count != 0 && match_symbol(NULL, symbol))
        return True;
    /* If it runs it will not be judged, so this is the chance to learn from it. */
    has_seen_main |= VG_(strcmp)(symbol, "main") == 0;
    if (is_near_any(symbol))
        ARRAY_PUSH(symbols_seen) = name_of(symbol);
    return False;
}

static void advise(Text *advice, const HChar *pattern, Regex *regex)
{
    Text name = {0};
    UInt found = 0;

    /* The user's own code is seen after the C library's. */
    for (UWord i = symbols_seen.count; i > 0 && found < MOST_SUGGESTIONS; i--) {
        const HChar *symbol = name_text(symbols_seen.items[i - 1]);
        if (signature_plain_name(&name, symbol) == SYMBOL_PIECE ||
            !is_near(pattern, regex, text_string(&name)))
            continue;
        const HChar *suggestion = regex ? text_string(&name) : symbol;
        if (!VG_(strstr)(text_string(advice), suggestion))
            text_printf(advice, "%s'%s'",
                        found++ == 0 ? "if it is misspelt, or not the whole name, try " : ", ",
                        suggestion);
    }
    text_free(&name);

    if (found != 0)
        text_add(advice, ". Otherwise ");
    if (has_seen_main)
        text_add(advice,
                 "it was probably inlined (mark it noinline), or else is misspelt or never called");
    else
        text_add(advice, "the program is stripped, so install its symbols; a function may also be "
                         "inlined, or misspelt");
}

static void report_one(void (*report)(const HChar *, const HChar *), const HChar *text,
                       Bool matched, const HChar *pattern, Regex *regex)
{
    Text advice = {0};

    if (!matched)
        advise(&advice, pattern, regex);
    report(text, matched ? NULL : text_string(&advice));
    text_free(&advice);
}

void watches_report(void (*report)(const HChar *pattern, const HChar *advice))
{
    for (UWord i = 0; i < options.watches.count; i++) {
        const Watch *watch = &options.watches.items[i];
        report_one(report, watch->option, watch->matched, watch->pattern, NULL);
    }
    for (UWord i = 0; i < patterns.count; i++) {
        const Pattern *pattern = &patterns.items[i];
        report_one(report, pattern->rule.pattern, pattern->matched, pattern->rule.pattern,
                   pattern->regex);
    }
}
