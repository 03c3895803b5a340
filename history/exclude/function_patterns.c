/* SPDX-License-Identifier: MIT */
#include "history/exclude/function_patterns.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/names/source_name.h"
#include "base/text.h"
#include "client/settings/pattern.h"
#include "nolibc/generated_name.h"
#include "nolibc/plain_name.h"

/* How much of a name is written. */
enum form {
    FORM_BARE,
    FORM_PLAIN, /* with the arguments of templates */
    FORM_FULL,
    FORM_COUNT
};

/* Owns its texts. */
struct forms {
    char *whole[FORM_COUNT];
    char *abbreviated[FORM_COUNT];
};

struct function_pattern {
    struct forms name;
    bool is_shown;                 /* it may be a name with parameters, or a shortened one */
    struct algprof_pattern *regex; /* or NULL */
    enum form longest;             /* that the regular expression is tried on */
};

static struct forms forms_of(const char *symbol, const char *file)
{
    enum origin origin = ORIGIN_WHOLE;
    char *in_source = source_name_of(symbol, file, &origin);
    char *name = in_source != NULL ? in_source : text_copy(symbol);
    struct forms forms = {.whole = {text_copy(name), text_copy(name), name}};
    plain_name_make(forms.whole[FORM_PLAIN]);
    plain_name_make(forms.whole[FORM_BARE]);
    plain_name_cut_arguments(forms.whole[FORM_BARE]);
    for (enum form form = 0; form < FORM_COUNT; form++) {
        forms.abbreviated[form] = text_copy(forms.whole[form]);
        spelling_abbreviate(forms.abbreviated[form]);
    }
    return forms;
}

static void forms_release(struct forms *forms)
{
    for (enum form form = 0; form < FORM_COUNT; form++) {
        free(forms->whole[form]);
        free(forms->abbreviated[form]);
    }
}

static struct function_pattern pattern_of(const char *text, struct algprof_pattern *regex)
{
    /* A symbol has the type that size_t stands for. */
    char *name = text_replace(text_copy(text), "std::size_t", "size_t");
    name = text_replace(name, "(size_t", "(unsigned long");
    name = text_replace(name, ", size_t", ", unsigned long");
    /* .*alloc.* must not match every function that takes a vector, for the vector's allocator. */
    struct function_pattern pattern = {forms_of(name, ""), plain_name_may_be_shown(text),
                                       plain_name_may_be_regex(text) ? regex : NULL,
                                       strstr(text, "\\(") != NULL ? FORM_FULL
                                       : strchr(text, '<') != NULL ? FORM_PLAIN
                                                                   : FORM_BARE};
    free(name);
    return pattern;
}

void function_patterns_init(struct function_patterns *patterns, const struct patterns *written)
{
    *patterns = (struct function_patterns){0};
    for (size_t i = 0; i < written->texts.count; i++)
        APPEND(patterns->items, patterns->count,
               pattern_of(written->texts.texts[i], written->compiled[i]));
}

void function_patterns_release(struct function_patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        forms_release(&patterns->items[i].name);
    free(patterns->items);
    names_release(&patterns->functions);
    free(patterns->matches);
}

static bool matches_regex(const struct function_pattern *pattern, const struct forms *function)
{
    for (enum form form = 0; pattern->regex != NULL && form <= pattern->longest; form++) {
        if (algprof_pattern_match(pattern->regex, function->whole[form]) > 0 ||
            algprof_pattern_match(pattern->regex, function->abbreviated[form]) > 0)
            return true;
    }
    return false;
}

static bool matches_name(const struct function_pattern *pattern, const struct forms *function)
{
    char *const *wanted = pattern->name.abbreviated;
    char *const *name = function->abbreviated;
    size_t language = generated_name_split(function->whole[FORM_FULL]).language_length;
    if (text_equal(wanted[FORM_FULL], name[FORM_BARE]) ||
        (language != 0 && text_equal(wanted[FORM_FULL], function->whole[FORM_PLAIN] + language)) ||
        text_equal(wanted[FORM_FULL], name[FORM_PLAIN]) ||
        text_equal(wanted[FORM_FULL], name[FORM_FULL]))
        return true;
    /* The name of a C function has no parameters, so any will do, as in malloc(size_t). */
    return pattern->is_shown && (plain_name_fits(wanted[FORM_FULL], name[FORM_FULL]) ||
                                 (strchr(name[FORM_FULL], '(') == NULL &&
                                  text_equal(wanted[FORM_PLAIN], name[FORM_PLAIN])));
}

const bool *function_patterns_match(struct function_patterns *patterns, struct function function)
{
    size_t known = patterns->functions.count;
    size_t number = names_add(&patterns->functions, function.name);
    if (number == known) {
        struct forms forms = forms_of(function.name, function.file);
        patterns->matches =
            memory_extend(patterns->matches, known, patterns->count * sizeof *patterns->matches);
        for (size_t i = 0; i < patterns->count; i++)
            patterns->matches[number * patterns->count + i] =
                matches_name(&patterns->items[i], &forms) ||
                matches_regex(&patterns->items[i], &forms);
        forms_release(&forms);
    }
    return &patterns->matches[number * patterns->count];
}

bool *function_patterns_select(struct function_patterns *patterns, const struct profile *profile)
{
    bool *is_selected = memory_zeroed(profile->function_ids.count, sizeof *is_selected);
    for (uint32_t i = 0; i < profile->function_ids.count; i++) {
        struct function function = profile_function(profile, i);
        is_selected[i] = function_is_code(function) &&
                         memchr(function_patterns_match(patterns, function), true, patterns->count);
    }
    return is_selected;
}
