/* SPDX-License-Identifier: MIT */
/* Reads the rules file, which docs/regressions.md describes. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/inputs.h"
#include "base/text.h"
#include "client/settings/pattern.h"
#include "client/settings/setting_names.h"
#include "client/settings/values.h"
#include "history/regress/rules.h"
#include "nolibc/text.h"
#include "nolibc/unicode.h"

enum {
    LONGEST_HISTORY = 100000
};

#define LARGEST_LIMIT 1e30L

enum section {
    SECTION_NONE, /* before the first header, keys make a rule */
    SECTION_RULE,
    SECTION_REGRESS,
    SECTION_ALERTS,
};

struct reader {
    struct rules *rules;
    enum section section;
    size_t alerts_line; /* of its header */
};

static struct rule *current_rule(const struct reader *reader)
{
    return &reader->rules->items[reader->rules->count - 1];
}

static void begin_rule(struct reader *reader, const char *name, size_t line)
{
    struct rules *rules = reader->rules;
    reader->section = SECTION_RULE;
    APPEND(rules->items, rules->count, (struct rule){text_copy(name), .line = line});
}

static int end_section(const struct reader *reader, const struct algprof_source *source)
{
    if (reader->section != SECTION_RULE)
        return 0;
    const struct rule *rule = current_rule(reader);
    bool selects = rule->components.texts.count + rule->metrics.texts.count > 0;
    if (!selects || rule->has_exclude ||
        memchr(rule->limits.has, true, sizeof rule->limits.has) != NULL)
        return 0;
    return algprof_source_fail(source, rule->line,
                               "this rule sets nothing; give it a limit, such as Relative = 5%%");
}

/* What follows "rule" or "rules" in a header, which may be ""; or NULL for any other header. */
static const char *rule_name_in(const char *header)
{
    struct algprof_slice word = {header, header};
    while (isalpha((unsigned char)*word.end))
        word.end++;
    if (!algprof_slice_is(word, "rule") && !algprof_slice_is(word, "rules"))
        return NULL;
    return algprof_skip_blanks(word.end);
}

static int take_section(void *data, const struct algprof_source *source, const char *name)
{
    struct reader *reader = data;
    int status = end_section(reader, source);
    if (status != 0)
        return status;
    if (algprof_text_equal_any_case(name, "regress")) {
        reader->section = SECTION_REGRESS;
    } else if (algprof_text_equal_any_case(name, ALERTS_SECTION)) {
        reader->section = SECTION_ALERTS;
        reader->alerts_line = source->line;
    } else if (rule_name_in(name) != NULL) {
        begin_rule(reader, rule_name_in(name), source->line);
    } else {
        return algprof_source_fail(source, source->line,
                                   "unknown section [%.*s]; use [rule], [rule NAME], [regress] or "
                                   "[alerts], and name components with Component =",
                                   ALGPROF_MAX_QUOTED, name);
    }
    return 0;
}

static int take_single(void *data, const struct ini_item *item)
{
    char **value = data;
    const struct algprof_source *source = item->entry->source;
    if (*value != NULL)
        return algprof_source_fail(
            source, source->line,
            "%s takes one value, not a list; write numbers as 2.5 and 1000, without commas",
            item->entry->key);
    *value = text_copy(item->text);
    return 0;
}

/* Exactly one word or number. `value` starts as NULL, and the caller frees it even on failure. */
static int read_single(const struct ini_entry *entry, char **value)
{
    if (entry->adds)
        return algprof_source_fail(entry->source, entry->line,
                                   "%s is not a list, so += cannot add to it", entry->key);
    int status = algprof_value_read(entry, (struct ini_item_sink){take_single, value, true});
    if (status == 0 && *value == NULL)
        return algprof_source_fail(entry->source, entry->line, "%s needs a value", entry->key);
    return status;
}

static int refuse(const struct ini_entry *entry, const char *key, const char *value,
                  const char *expected)
{
    return algprof_source_fail(entry->source, entry->line, "bad value '%.*s' for %s: expected %s",
                               ALGPROF_MAX_QUOTED, value, key, expected);
}

static bool parse_switch(const char *text, amount_t *value)
{
    bool is_on = false;
    bool is_valid = algprof_text_to_boolean(text, &is_on);
    *value = is_on;
    return is_valid;
}

/* Returns what follows a decimal number, in which Python's 1_000 is 1000, or NULL. */
static const char *parse_number(const char *text, amount_t *value)
{
    char digits[64];
    size_t length = 0;
    for (text += *text == '+'; length + 1 < sizeof digits; text++) {
        bool is_sign = (*text == '+' || *text == '-') && length > 0;
        if (isdigit((unsigned char)*text) || *text == '.' || algprof_lower(*text) == 'e' || is_sign)
            digits[length++] = *text;
        else if (*text != '_' || length == 0)
            break;
    }
    digits[length] = '\0';
    char *end = NULL;
    *value = strtod(digits, &end);
    return end > digits && *end == '\0' ? algprof_skip_blanks(text) : NULL;
}

static bool parse_limit(const char *text, enum rule_key key, amount_t *value)
{
    if (algprof_text_is_listed(text, strlen(text), "off none ")) {
        *value = key == RULE_FLOOR ? 0 : INFINITY;
        return true;
    }
    const char *unit = parse_number(text, value);
    if (unit == NULL)
        return false;
    /* Without its sign, 0.02 might be 2% or 0.02%. */
    if (rule_key_is_percent(key))
        return *value <= LARGEST_LIMIT && (text_equal(unit, "%") || (!*unit && *value == 0));
    /* A lower-case m might mean milli, so it is refused. */
    if (algprof_text_equal_any_case(unit, "k"))
        *value *= 1e3L;
    else if (text_equal(unit, "M"))
        *value *= 1e6L;
    else if (algprof_text_equal_any_case(unit, "G"))
        *value *= 1e9L;
    else if (*unit != '\0')
        return false;
    return *value <= LARGEST_LIMIT;
}

static const char *expected_for(enum rule_key key)
{
    if (rule_key_is_switch(key))
        return "yes or no";
    return rule_key_is_percent(key)
               ? "a percentage with its sign, such as 2.5%, or off"
               : "an amount in the metric's own unit, such as 5000, 5k or 1.5M, or off";
}

static int take_limit(struct limits *limits, enum rule_key key, const struct ini_entry *entry)
{
    const char *name = rule_key_names[key];
    if (limits->has[key])
        return algprof_source_fail(entry->source, entry->line,
                                   "this rule already has %s; start the next one with [rule]",
                                   name);
    char *text = NULL;
    int status = read_single(entry, &text);
    limits->has[key] = true;
    if (status == 0 && !(rule_key_is_switch(key) ? parse_switch(text, &limits->values[key])
                                                 : parse_limit(text, key, &limits->values[key])))
        status = refuse(entry, name, text, expected_for(key));
    free(text);
    return status;
}

struct pattern_sink {
    struct patterns *patterns;
    enum rule_key key;
};

/* A symbol has one plain blank in operator new[], whatever was pasted. The caller frees it. */
static char *text_for(const char *written, enum rule_key key)
{
    char *text = text_copy(written);
    if (key != RULE_EXCLUDE)
        return text;
    text = text_replace(text, "\u00a0", " ");
    while (strstr(text, "  ") != NULL)
        text = text_replace(text, "  ", " ");
    return text_replace(text_replace(text, "new []", "new[]"), "delete []", "delete[]");
}

/* The caller frees it. */
static char *expression_for(const char *text, enum rule_key key)
{
    /* Whoever escapes nothing means the brackets of operator new[]. */
    if (key == RULE_EXCLUDE && strchr(text, '\\') == NULL)
        return text_replace(text_copy(text), "[]", "\\[\\]");
    return text_format("%s%s", key == RULE_METRIC ? "(?i)" : "", text);
}

static int take_pattern(void *data, const struct ini_item *item)
{
    const struct pattern_sink *sink = data;
    struct patterns *patterns = sink->patterns;
    size_t count = patterns->texts.count;
    int status = algprof_pattern_check(item->text, item->entry->source);
    if (status != 0 || names_take(&patterns->texts, text_for(item->text, sink->key)) < count)
        return status;
    uint32_t source =
        names_take(&patterns->sources, expression_for(patterns->texts.texts[count], sink->key));
    patterns->compiled = memory_extend(patterns->compiled, count, sizeof(void *));
    patterns->compiled[count] = algprof_pattern_new(patterns->sources.texts[source]);
    if (patterns->compiled[count] == NULL)
        memory_exhausted();
    return 0;
}

static int take_patterns(struct rule *rule, enum rule_key key, const struct ini_entry *entry)
{
    struct patterns *patterns = key == RULE_EXCLUDE  ? &rule->excluded
                                : key == RULE_METRIC ? &rule->metrics
                                                     : &rule->components;
    struct pattern_sink sink = {patterns, key};
    rule->has_exclude |= key == RULE_EXCLUDE;
    int status = algprof_value_read(entry, (struct ini_item_sink){take_pattern, &sink, false});
    if (status != 0 || patterns->texts.count > 0 || key == RULE_EXCLUDE)
        return status;
    return algprof_source_fail(entry->source, entry->line,
                               "%s needs a pattern; leave it out to match everything",
                               rule_key_names[key]);
}

static int take_rule_entry(struct rule *rule, const struct ini_entry *entry)
{
    size_t key = 0;
    int status = algprof_ini_find_key(entry, rule_key_names, &key);
    if (status != 0)
        return status;
    if (key < RULE_KEY_COUNT)
        return take_limit(&rule->limits, (enum rule_key)key, entry);
    return take_patterns(rule, (enum rule_key)key, entry);
}

static int take_history(struct rules *rules, const struct ini_entry *entry)
{
    char *text = NULL;
    uint64_t count = 0;
    int status = read_single(entry, &text);
    if (status == 0 && (!text_to_number(text, &count) || count < 1 || count > LONGEST_HISTORY))
        status = refuse(entry, "History", text, "a number of trials, from 1 to 100000");
    rules->history = count;
    free(text);
    return status;
}

/* Keeps the name as a run's set-up spells it. */
static int take_tolerated(void *tolerated, const struct ini_item *item)
{
    static const char *const words[] = {"settings",   "metrics",       "I1", "D1", "LL",
                                        "cache-warm", "cache-prefetch"};
    const struct algprof_setting *setting =
        algprof_setting_find(NULL, algprof_slice_of(item->text));
    const char *name = setting != NULL ? setting->name : NULL;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (algprof_text_equal_any_case(item->text, words[i]))
            name = words[i];
    }
    if (name == NULL)
        return refuse(item->entry, "Tolerate", item->text,
                      "a setting such as ProfiledEvents, or settings, metrics, I1, D1, LL, "
                      "cache-warm or cache-prefetch");
    names_add(tolerated, name);
    return 0;
}

static int take_regress_entry(struct rules *rules, const struct ini_entry *entry)
{
    static const char *const keys[] = {"History", "Tolerate", NULL};
    const struct ini_item_sink tolerated = {take_tolerated, &rules->tolerated, false};
    size_t key = 0;
    int status = algprof_ini_find_key(entry, keys, &key);
    if (status == 0)
        return key == 0 ? take_history(rules, entry) : algprof_value_read(entry, tolerated);
    for (const char *const *name = rule_key_names; *name != NULL; name++) {
        if (algprof_text_equal_any_case(entry->key, *name))
            return algprof_source_fail(entry->source, entry->line,
                                       "the key %s belongs in a [rule] section", *name);
    }
    return status;
}

static int take_entry(void *data, const struct ini_entry *entry)
{
    struct reader *reader = data;
    if (reader->section == SECTION_REGRESS)
        return take_regress_entry(reader->rules, entry);
    if (reader->section == SECTION_ALERTS)
        return alerts_read_entry(&reader->rules->alerts, entry);
    if (reader->section == SECTION_NONE)
        begin_rule(reader, "", entry->line);
    return take_rule_entry(current_rule(reader), entry);
}

static int take_end(void *data, const struct algprof_source *source)
{
    struct reader *reader = data;
    int status = end_section(reader, source);
    if (status != 0)
        return status;
    return alerts_read_end(&reader->rules->alerts, source, reader->alerts_line);
}

static struct ini_handler handler_for(struct reader *reader, struct rules *rules, const char *name)
{
    *reader = (struct reader){.rules = rules};
    rules->file = text_copy(name);
    return (struct ini_handler){take_section, take_entry, take_end, .data = reader};
}

bool rules_read(struct rules *rules, const char *name, const void *bytes, size_t size,
                struct algprof_settings_error *error)
{
    struct reader reader;
    return algprof_ini_read(name, bytes, size, handler_for(&reader, rules, name), error) == 0;
}

bool rules_read_file(struct rules *rules, const char *path, struct algprof_settings_error *error)
{
    struct reader reader;
    inputs_add(path);
    return algprof_ini_read_file(path, handler_for(&reader, rules, path), error) == 0;
}
