/* SPDX-License-Identifier: MIT */
#include "cli/commands/completion/offer.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/common/commands.h"
#include "cli/common/settings.h"
#include "client/settings/setting_types.h"

/* What the words before the cursor's have said. */
struct line {
    const struct command *command;
    size_t operands; /* the words after the command's name that are no options */
    bool has_separator;
    size_t job; /* as INDEX, or 0 */
    const struct command_option *awaits_value;
};

/* Where no PATH can be meant, the job needs no "--" before it. */
static bool takes_only_job(const struct line *line)
{
    return line->command->takes_job && line->command->operands != OPERANDS_FILES;
}

/* The option that the start of the word names, or NULL. */
static const struct command_option *find_option(const struct line *line, const char *word,
                                                size_t length)
{
    const struct command_option *row = option_find(line->command->options, word, length);
    if (row == NULL)
        row = option_find(line->command->other_options, word, length);
    return row != NULL ? option_of(row) : NULL;
}

static void take_operand(struct line *line, const char *word)
{
    const struct command *subcommand = command_find(line->command, word);
    if (line->operands == 0 && subcommand != NULL)
        line->command = subcommand;
    else if (line->command != &command_algprof || !text_equal(word, "help"))
        line->operands++;
}

static void take_word(struct line *line, const char *word, size_t index)
{
    if (line->awaits_value != NULL) {
        line->awaits_value = NULL;
    } else if (text_equal(word, "--")) {
        line->has_separator = true;
        line->job = line->command->takes_job ? index + 1 : 0;
    } else if (word[0] == '-' && !line->has_separator) {
        const struct command_option *option = find_option(line, word, strlen(word));
        if (option != NULL && option->value != NULL && option->form == VALUE_PLAIN)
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
            print_choices(algprof_type_of(setting)->name);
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

/* Releases them. */
static void print_keywords(struct keywords keywords, const char *suffix)
{
    for (size_t i = 0; i < keywords.names.count; i++)
        printf("%s%s\t%s\n", keywords.names.texts[i], suffix, keywords.meanings.items[i]);
    keywords_release(&keywords);
}

static void offer_value(const struct command_option *option, const char *word, size_t start)
{
    const char *value = option != NULL && option->value != NULL ? option->value : "";
    if (option == NULL || stands_for_file(value)) {
        printf("files %zu\n", start);
    } else if (text_equal(value, "DIR")) {
        printf("directories %zu\n", start);
    } else if (option == &option_set) {
        offer_setting(word, start);
    } else {
        printf("words %zu\n", start);
        print_choices(value);
        if (option->list_keywords != NULL)
            print_keywords(option->list_keywords(), strchr(value, '=') != NULL ? "=" : "");
    }
}

static void print_options(const struct command_option *table)
{
    for (size_t i = 0; i < option_count(table); i++) {
        const struct command_option *option = option_of(&table[i]);
        if (option->letter != '\0')
            printf("-%c\t%s\n", option->letter, option->help);
        printf("--%s%s\t%s\n", option->name, option->form == VALUE_JOINED ? "=" : "", option->help);
    }
}

static void offer_options(const struct command *command)
{
    puts("words 0\n--help\tshow the usage");
    if (command == &command_algprof)
        puts("--version\tshow the version");
    print_options(command->options);
    print_options(command->other_options);
}

static void offer_operand(const struct line *line)
{
    if (line->command->operands == OPERANDS_FILES) {
        puts("files 0");
    } else if (line->command->operands == OPERANDS_DIRECTORY) {
        puts("directories 0");
    } else {
        puts("words 0");
        if (line->operands == line->command->keyword_operand)
            print_keywords(command_keywords(line->command), "");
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
        offer_value(line->awaits_value, word, 0);
    else if (word[0] != '-' || line->has_separator)
        offer_operand(line);
    else if (word[name_length] == '=')
        offer_value(find_option(line, word, name_length), word, name_length + 1);
    else
        offer_options(line->command);
}

void offer_print(char *const *words, size_t count)
{
    struct line line = {.command = &command_algprof};
    for (size_t i = 0; i + 1 < count && line.job == 0; i++)
        take_word(&line, words[i], i + 1);
    offer(&line, words[count - 1], count);
}
