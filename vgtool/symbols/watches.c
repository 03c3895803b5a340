/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/watches.h"

#include "nolibc/generated_name.h"
#include "nolibc/text.h"
#include "vgtool/base/map.h"
#include "vgtool/base/options.h"
#include "vgtool/symbols/function_pattern.h"

#include "pub_tool_seqmatch.h"

#define MOST_MISTAKES 4
#define MOST_SUGGESTIONS 3

typedef struct {
    struct algprof_function_rule rule;
    FunctionPattern *function;
    Map components; /* the Names of those that it has made */
    Bool matched;
} Pattern;

/* A language whose functions have names only if the user asks for a perf map. */
typedef struct {
    const HChar *symbol; /* one that its run-time library has */
    const HChar *prefix; /* a pattern that begins so is meant for it */
    const HChar *advice;
    Bool is_seen, has_names;
} Language;

static Language languages[] = {
    {"_PyEval_EvalFrameDefault", GENERATED_NAME_PYTHON,
     .advice = "a Python function needs Python 3.12 or later, with -X perf or PYTHONPERFSUPPORT=1"},
    {"node::Start(int, char**)", GENERATED_NAME_NODE,
     .advice = "a JavaScript function needs node --perf-basic-prof "
               "--interpreted-frames-native-stack"},
    {"JNI_CreateJavaVM", "java.",
     .advice = "a Java method cannot be selected, since the JVM names it only after it has run"},
};

#define LANGUAGE_COUNT (sizeof languages / sizeof languages[0])

static ARRAY_OF(Pattern) patterns;
static ARRAY_OF(Name) symbols_seen; /* only while there is something to look for */
static Bool has_seen_main;
static Map patterns_in_perf_map; /* by Name: those that match one of its names */
static Signature signature;      /* of the current symbol */

void watches_add_rules(const struct algprof_rules *rules)
{
    for (SizeT i = 0; i < rules->function_count; i++) {
        Pattern pattern = {.rule = rules->functions[i]};
        pattern.rule.pattern = name_text(name_of(pattern.rule.pattern));
        pattern.function = function_pattern_new(pattern.rule.pattern);
        ARRAY_PUSH(patterns) = pattern;
    }
}

/* The first pattern of each kind wins. */
static void apply(FunctionHook *hook, Pattern *pattern, Name name)
{
    const struct algprof_function_rule *rule = &pattern->rule;

    pattern->matched = True;
    if (hook->plain_name == 0)
        hook->plain_name = name;
    hook->is_event |= rule->kind == ALGPROF_FUNCTION_EVENT;
    hook->is_incident |= rule->kind == ALGPROF_FUNCTION_INCIDENT;
    if (rule->kind != ALGPROF_FUNCTION_COMPONENT)
        return;

    if (!hook->is_component) {
        Name component = function_pattern_group(pattern->function, "component");
        Name hook_name = function_pattern_group(pattern->function, "hook");
        hook->is_component = True;
        hook->component = component != 0 ? component : name;
        hook->hook = hook_name != 0 ? hook_name : name_of(ALGPROF_EXECUTE_HOOK);
        hook->component_argument = rule->component_argument;
        hook->hook_argument = rule->hook_argument;
    }
    *map_at(&pattern->components, hook->component) = True;
}

static const FunctionHook *find_hook(Bool has_symbol)
{
    FunctionHook hook = {.kind = signature.kind};

    for (UWord i = 0; i < patterns.count; i++) {
        Pattern *pattern = &patterns.items[i];
        const HChar *name = has_symbol || function_pattern_address(pattern->function) != 0
                                ? function_pattern_match(pattern->function, &signature)
                                : NULL;
        if (name)
            apply(&hook, pattern, name_of(name));
    }
    if (hook.plain_name == 0)
        return NULL;
    return VG_(memcpy)(memory_permanent(sizeof hook), &hook, sizeof hook);
}

Bool watches_select(const HChar *selector, const HChar *component)
{
    for (UWord i = 0; i < patterns.count; i++)
        if (VG_(strcmp)(patterns.items[i].rule.pattern, selector) == 0 &&
            (map_get(&patterns.items[i].components, name_of(component)) ||
             function_pattern_names_component(patterns.items[i].function, component)))
            return True;
    return VG_(strcmp)(selector, component) == 0;
}

static const FunctionPattern *as_name(UWord watch)
{
    static ARRAY_OF(FunctionPattern *) names;

    while (names.count <= watch) {
        FunctionPattern *name =
            function_pattern_of_name(options.watches.items[names.count].pattern);
        ARRAY_PUSH(names) = name;
    }
    return names.items[watch];
}

/* For the current symbol. A function may call its own clone, which must not dump again. */
static Bool watch_matches(UWord index, const HChar *symbol)
{
    const Watch *watch = &options.watches.items[index];

    return VG_(string_match)(watch->pattern, symbol) ||
           ((signature.kind == SYMBOL_ORIGINAL || watch->action == WATCH_TOGGLE_COLLECT) &&
            function_pattern_is_printed(as_name(index), &signature));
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
    return watches_address(0) != 0;
}

Addr watches_address(UWord index)
{
    for (UWord i = 0; i < patterns.count; i++) {
        Addr address = function_pattern_address(patterns.items[i].function);
        if (address != 0 && index-- == 0)
            return address;
    }
    for (UWord i = 0; i < options.watches.count; i++) {
        Addr address = function_pattern_address(as_name(i));
        if (address != 0 && index-- == 0)
            return address;
    }
    return 0;
}

static void note_for_advice(const HChar *symbol)
{
    has_seen_main |= VG_STREQ(symbol, "main") || VG_STREQ(symbol, "runtime.main");
    for (UInt i = 0; i < LANGUAGE_COUNT; i++) {
        languages[i].is_seen |= VG_STREQ(symbol, languages[i].symbol);
        languages[i].has_names |=
            signature.language_size != 0 && algprof_text_after(symbol, languages[i].prefix);
    }
}

UChar watches_actions_of(Name name, Name file, Bool has_symbol, const FunctionHook **hook)
{
    UChar actions = 0;

    if (!watches_exist())
        return 0;
    signature_read(&signature, name_text(name), name_text(file));
    for (UWord i = 0; i < options.watches.count; i++) {
        Watch *watch = &options.watches.items[i];
        if (watch_matches(i, name_text(name))) {
            actions |= watch->action;
            watch->matched = True;
        }
    }
    *hook = find_hook(has_symbol);
    if (has_symbol) {
        ARRAY_PUSH(symbols_seen) = name;
        note_for_advice(name_text(name));
    }
    return *hook ? actions | WATCH_HOOK : actions;
}

/* Compares with the current symbol. `function` is NULL for one of callgrind's patterns. */
static Bool is_similar(const HChar *pattern, FunctionPattern *function)
{
    const HChar *plain_name = text_string(&signature.plain);

    if (function ? function_pattern_matches_end(function, &signature)
                 : VG_(string_match)(pattern, plain_name))
        return True;

    /* The distance takes long, and is at least the difference in length. */
    SizeT length = VG_(strlen)(pattern);
    SizeT most = VG_MIN(1 + length / 6, MOST_MISTAKES);
    SizeT size = signature.plain.size;
    return (VG_(strstr)(pattern, ".*") ? size <= 2 * length
                                       : size <= length + most && length <= size + most) &&
           algprof_text_distance(pattern, plain_name) <= most;
}

static Bool is_similar_to_any(void)
{
    Bool any = False;

    for (UWord i = 0; i < options.watches.count && !any; i++)
        any = is_similar(options.watches.items[i].pattern, NULL);
    for (UWord i = 0; i < patterns.count && !any; i++)
        any = is_similar(patterns.items[i].rule.pattern, patterns.items[i].function);
    return any;
}

static Bool any_pattern_matches(const HChar *symbol, const HChar *file)
{
    signature_read(&signature, symbol, file);
    for (UWord i = 0; i < options.watches.count; i++)
        if (watch_matches(i, symbol))
            return True;
    for (UWord i = 0; i < patterns.count; i++)
        if (function_pattern_match(patterns.items[i].function, &signature))
            return True;
    return False;
}

Bool watches_would_match(const HChar *symbol)
{
    /* Its file is not known yet, and that says what a dot or a last underscore means. */
    Bool depends_on_language = VG_(strchr)(symbol, '.') || symbol[VG_(strlen)(symbol) - 1] == '_';
    if ((depends_on_language &&
         (any_pattern_matches(symbol, ".f") || any_pattern_matches(symbol, ".go") ||
          any_pattern_matches(symbol, ".c"))) ||
        any_pattern_matches(symbol, ""))
        return True;
    /* It will probably run untranslated, so watches_actions_of() will not see it. */
    note_for_advice(symbol);
    if (is_similar_to_any())
        ARRAY_PUSH(symbols_seen) = name_of(symbol);
    return False;
}

Bool watches_would_match_generated(const HChar *name)
{
    if (!watches_exist() || !watches_would_match(name))
        return False;
    for (UWord i = 0; i < options.watches.count; i++)
        if (watch_matches(i, name))
            *map_at(&patterns_in_perf_map, name_of(options.watches.items[i].pattern)) = True;
    for (UWord i = 0; i < patterns.count; i++)
        if (function_pattern_match(patterns.items[i].function, &signature))
            *map_at(&patterns_in_perf_map, name_of(patterns.items[i].rule.pattern)) = True;
    return True;
}

static void add_likely_cause(Text *advice, const HChar *pattern)
{
    const Language *language = NULL;

    for (UInt i = 0; i < LANGUAGE_COUNT; i++)
        if (languages[i].is_seen || VG_(strstr)(pattern, languages[i].prefix) == pattern)
            language = &languages[i];

    if (language && language->has_names)
        text_add(advice, "it is misspelt or never called, or else was inlined");
    else if (language)
        text_printf(advice, "%s. A compiled function may be inlined, misspelt or never called",
                    language->advice);
    else if (has_seen_main)
        text_add(advice,
                 "it was probably inlined (mark it noinline), or else is misspelt or never called");
    else
        text_add(advice, "the program is stripped, so install its symbols; a function may also be "
                         "inlined, or misspelt");
}

static void advise(Text *advice, const HChar *pattern, FunctionPattern *function)
{
    UInt found = 0;

    if (function && function_pattern_address(function) != 0) {
        text_add(advice,
                 "no function without a symbol starts there; each build has its own addresses, "
                 "so take one from a report of this build");
        return;
    }
    if (map_get(&patterns_in_perf_map, name_of(pattern))) {
        text_add(advice, "the job's perf map names it, but it was not called after that line was "
                         "written: a line must be flushed before its code runs. The JVM writes its "
                         "map too late, and Node needs --interpreted-frames-native-stack");
        return;
    }
    /* The user's own code is seen after the C library's. */
    for (UWord i = symbols_seen.count; i > 0 && found < MOST_SUGGESTIONS; i--) {
        const HChar *symbol = name_text(symbols_seen.items[i - 1]);
        signature_read(&signature, symbol, "");
        if (signature.kind == SYMBOL_PIECE || !is_similar(pattern, function))
            continue;
        const HChar *suggestion = function ? text_string(&signature.plain) : symbol;
        if (!VG_(strstr)(text_string(advice), suggestion))
            text_printf(advice, "%s'%s'",
                        found++ == 0 ? "if it is misspelt, or not the whole name, try " : ", ",
                        suggestion);
    }

    if (found != 0)
        text_add(advice, ". Otherwise ");
    add_likely_cause(advice, pattern);
}

static void report_one(void (*report)(const HChar *, const HChar *), const HChar *text,
                       Bool matched, const HChar *pattern, FunctionPattern *function)
{
    Text advice = {0};

    if (!matched)
        advise(&advice, pattern, function);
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
                   pattern->function);
    }
}
