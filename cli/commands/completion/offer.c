/* SPDX-License-Identifier: MIT */
#include "cli/commands/completion/offer.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/commands/completion/help.h"
#include "cli/common/settings.h"
#include "client/settings/setting_types.h"

/* What the words before the cursor's have said. */
struct line {
    struct words command; /* such as "db" and "add" */
    struct help help;     /* of that */
    size_t operands;      /* the words after it that are no options */
    bool has_separator;
    size_t job; /* as INDEX, or 0 */
    const struct help_term *awaits_value;
};

static bool usage_has(const struct line *line, const char *text)
{
    return strstr(line->help.usage, text) != NULL;
}

/* Where no PATH can be meant, the job needs no "--" before it. */
static bool takes_only_job(const struct line *line)
{
    return usage_has(line, "-- COMMAND") && !usage_has(line, "PATH");
}

static bool is_action(const struct help_term *term)
{
    return term != NULL && term->name[0] != '-' && term->heading[0] == '\0';
}

static void take_operand(struct line *line, const char *word)
{
    bool has_commands = line->operands == 0 && usage_has(line, " COMMAND [");
    if (has_commands && is_action(help_find(&line->help, word, strlen(word)))) {
        words_add(&line->command, word);
        help_release(&line->help);
        line->help = help_read(&line->command);
    } else if (line->command.count > 0 || !text_equal(word, "help")) {
        line->operands++;
    }
}

static void take_word(struct line *line, const char *word, size_t index)
{
    if (line->awaits_value != NULL) {
        line->awaits_value = NULL;
    } else if (text_equal(word, "--")) {
        line->has_separator = true;
        line->job = usage_has(line, "-- COMMAND") ? index + 1 : 0;
    } else if (word[0] == '-' && !line->has_separator) {
        const struct help_term *option = help_find(&line->help, word, strlen(word));
        if (option != NULL && option->value[0] != '\0' && !option->is_joined)
            line->awaits_value = option;
    } else if (takes_only_job(line)) {
        line->job = index;
    } else {
        take_operand(line, word);
    }
}

/* Offers "own" and "all" for "own|all", but not the "N%" of "N%|none". */
static void print_choices(const char *choices)
{
    while (*choices != '\0') {
        int length = (int)strcspn(choices, "|");
        if (islower((unsigned char)choices[0]))
            printf("%.*s\t\n", length, choices);
        choices += length + (choices[length] == '|');
    }
}

static void offer_setting(const char *word, size_t start)
{
    const char *typed = word + start;
    size_t key_length = strcspn(typed, "=");
    bool has_key = typed[key_length] == '=';
    printf("words %zu\n", start + (has_key ? key_length + 1 : 0));
    for (size_t i = 0; i < algprof_setting_count; i++) {
        const struct algprof_setting *setting = &algprof_setting_table[i];
        char *key = settings_key(setting);
        if (!has_key)
            printf("%s=\t%s\n", key, setting->help);
        else if (strlen(key) == key_length && strncasecmp(key, typed, key_length) == 0)
            print_choices(algprof_setting_type_name(setting->type));
        free(key);
    }
}

static bool stands_for_file(const char *value)
{
    static const char *const names[] = {"FILE", "PATH", "OUT", "DATABASE"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_equal(value, names[i]))
            return true;
    }
    return false;
}

/* The choices for a VIEW are under "Views:", and the NAMEs of --threshold under "Thresholds:". */
static void offer_listed(const struct help *help, const struct help_term *option, size_t start)
{
    bool is_pair = text_equal(option->value, "NAME=VALUE");
    char *heading =
        text_format("%ss:", is_pair ? option->name + strspn(option->name, "-") : option->value);
    printf("words %zu\n", start);
    print_choices(option->value);
    for (size_t i = 0; i < help->count; i++) {
        const struct help_term *term = &help->terms[i];
        if (strcasecmp(term->heading, heading) == 0)
            printf("%s%s\t%s\n", term->name, is_pair ? "=" : "", term->meaning);
    }
    free(heading);
}

static void offer_value(const struct help *help, const struct help_term *option, const char *word,
                        size_t start)
{
    if (option == NULL || stands_for_file(option->value))
        printf("files %zu\n", start);
    else if (text_equal(option->value, "DIR"))
        printf("directories %zu\n", start);
    else if (text_equal(option->value, "Key=Value"))
        offer_setting(word, start);
    else
        offer_listed(help, option, start);
}

static void offer_options(const struct line *line)
{
    puts("words 0\n--help\tshow the usage");
    if (line->command.count == 0)
        puts("--version\tshow the version");
    for (size_t i = 0; i < line->help.count; i++) {
        const struct help_term *term = &line->help.terms[i];
        bool needs_sign = term->is_joined && !term->is_optional;
        if (term->name[0] == '-')
            printf("%s%s\t%s\n", term->name, needs_sign ? "=" : "", term->meaning);
    }
}

static void offer_operand(const struct line *line)
{
    if (usage_has(line, "PATH") || usage_has(line, "FILE") || usage_has(line, "OLD NEW")) {
        puts("files 0");
    } else if (usage_has(line, " DIR")) {
        puts("directories 0");
    } else {
        puts("words 0");
        bool is_next = line->operands == (usage_has(line, " PID ") ? 1 : 0);
        for (size_t i = 0; is_next && i < line->help.count; i++) {
            if (is_action(&line->help.terms[i]))
                printf("%s\t%s\n", line->help.terms[i].name, line->help.terms[i].meaning);
        }
    }
}

static void offer(struct line *line, const char *word, size_t index)
{
    if (line->job == 0 && line->awaits_value == NULL && word[0] != '-' && takes_only_job(line))
        line->job = index;

    size_t name_length = strcspn(word, "=");
    if (line->job != 0)
        printf("command %zu\n", line->job);
    else if (line->awaits_value != NULL)
        offer_value(&line->help, line->awaits_value, word, 0);
    else if (word[0] != '-' || line->has_separator)
        offer_operand(line);
    else if (word[name_length] == '=')
        offer_value(&line->help, help_find(&line->help, word, name_length), word, name_length + 1);
    else
        offer_options(line);
}

void offer_print(char *const *words, size_t count)
{
    struct line line = {0};
    line.help = help_read(&line.command);
    for (size_t i = 0; i + 1 < count && line.job == 0; i++)
        take_word(&line, words[i], i + 1);
    offer(&line, words[count - 1], count);
    help_release(&line.help);
    words_release(&line.command);
}
