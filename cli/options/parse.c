/* SPDX-License-Identifier: MIT */
#include "cli/options/parse.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/quoting.h"
#include "base/text.h"
#include "cli/options/help.h"

/* What getopt_long() returns for a long option. No letter has these values. */
enum {
    CODE_OF_HELP = 256,
    CODE_OF_FIRST_ROW,
};

struct getopt_tables {
    char *letters;
    struct option *names;
};

static struct getopt_tables getopt_tables_of(const struct command_option *table)
{
    size_t count = option_count(table);
    char *letters = memory_resize(NULL, 2 * count + sizeof ":h", 1);
    struct option *names = memory_resize(NULL, count + 2, sizeof *names);
    char *end = stpcpy(letters, ":h");
    for (size_t i = 0; i < count; i++) {
        const struct command_option *option = option_of(&table[i]);
        int argument = option->form == VALUE_OPTIONAL ? optional_argument : required_argument;
        names[i] = (struct option){option->name, option->value != NULL ? argument : no_argument,
                                   NULL, CODE_OF_FIRST_ROW + (int)i};
        if (option->letter != '\0') {
            *end++ = option->letter;
            end = stpcpy(end, option->value != NULL ? ":" : "");
        }
    }
    names[count] = (struct option){"help", no_argument, NULL, CODE_OF_HELP};
    names[count + 1] = (struct option){0};
    return (struct getopt_tables){letters, names};
}

static int refuse(const struct command *command, int code, const char *word)
{
    if (code == ':')
        return usage_error(command->name, "%s needs a value", word);
    if (optopt >= CODE_OF_HELP)
        return usage_error(command->name, "%.*s takes no value", (int)strcspn(word, "="), word);
    if (command->unknown_option_hint != NULL)
        say("%s", command->unknown_option_hint);
    if (optopt != 0)
        return usage_error(command->name, "there is no option '-%c'", optopt);
    return usage_error(command->name, "there is no option '%s'", word);
}

static int take(const struct command *command, void *request, int code, char **argv,
                struct operands *operands)
{
    const struct command_option *row =
        code >= CODE_OF_FIRST_ROW ? &command->options[code - CODE_OF_FIRST_ROW]
                                  : option_find(command->options, (char[]){'-', (char)code, 0}, 2);
    const struct command_option *option = option_of(row);
    if (row->needs_job)
        operands->needing_job = option;
    if (option->take == NULL)
        return KEEP_GOING;
    char *name = option_short_name(option);
    struct given_option given = {command->name, option, name, optarg, argv + optind};
    int status = option->take((char *)request + row->at, &given);
    free(name);
    return status;
}

static void store_defaults(const struct command_option *table, void *request)
{
    for (size_t i = 0; i < option_count(table); i++) {
        uint64_t initial = option_of(&table[i])->initial;
        if (initial != 0)
            memcpy((char *)request + table[i].at, &initial, sizeof initial);
    }
}

int options_parse(const struct command *command, void *request, int argc, char **argv,
                  struct operands *operands)
{
    int own = 0;
    while (own < argc && !(command->takes_job && text_equal(argv[own], "--")))
        own++;
    *operands = (struct operands){.job = own < argc ? argv + own + 1 : NULL};
    store_defaults(command->options, request);

    struct getopt_tables tables = getopt_tables_of(command->options);
    int status = KEEP_GOING;
    while (status == KEEP_GOING) {
        int code = getopt_long(own, argv, tables.letters, tables.names, NULL);
        if (code == -1)
            break;
        if (code == 'h' || code == CODE_OF_HELP) {
            help_print(command, stdout);
            status = STATUS_OK;
        } else if (code == ':' || code == '?') {
            status = refuse(command, code, argv[optind - 1]);
        } else {
            status = take(command, request, code, argv, operands);
        }
    }
    free(tables.names);
    free(tables.letters);
    operands->words = (const char *const *)argv + optind;
    operands->count = (size_t)(own - optind);
    return status;
}

int take_flag(void *place, const struct given_option *given)
{
    (void)given;
    *(bool *)place = true;
    return KEEP_GOING;
}

int take_text(void *place, const struct given_option *given)
{
    *(const char **)place = given->value;
    return KEEP_GOING;
}

/* In a CI's script, an empty name is a variable that was not set. */
int take_name(void *place, const struct given_option *given)
{
    if (given->value[0] == '\0')
        return usage_error(given->command, "%s cannot be empty", given->name);
    return take_text(place, given);
}

int take_number(void *place, const struct given_option *given)
{
    if (text_to_number(given->value, place))
        return KEEP_GOING;
    return usage_error(given->command, "%s needs a number, not '%s'", given->name, given->value);
}

int take_count(void *place, const struct given_option *given)
{
    uint64_t *count = place;
    if (text_to_number(given->value, count) && *count > 0 && *count <= given->option->most)
        return KEEP_GOING;
    return usage_error(given->command, "%s needs a number from 1 to %" PRIu64 ", not '%s'",
                       given->name, given->option->most, given->value);
}

int take_each(void *place, const struct given_option *given)
{
    words_add(place, given->value);
    return KEEP_GOING;
}

int take_distinct(void *place, const struct given_option *given)
{
    names_add(place, given->value);
    return KEEP_GOING;
}

int take_quoted(void *place, const struct given_option *given)
{
    if (words_add_quoted(place, given->value))
        return KEEP_GOING;
    return usage_error(given->command, "%s ends inside a quote: %s", given->name, given->value);
}

int take_output(void *place, const struct given_option *given)
{
    struct output_choice *choice = place;
    if (choice->format != OUTPUT_TEXT && (int)choice->format != given->option->variant)
        return usage_error(given->command, "%s cannot be combined with another output format",
                           given->name);
    *choice = (struct output_choice){given->option->variant, given->value};
    return KEEP_GOING;
}

uint32_t option_choose(const struct given_option *given, const char *keyword)
{
    struct keywords keywords = given->option->list_keywords();
    uint32_t index = names_find(&keywords.names, keyword);
    if (index == NOT_FOUND) {
        char *known = names_join(&keywords.names, " ");
        usage_error(given->command, "there is no %s '%s'; give one of: %s", keywords.noun, keyword,
                    known);
        free(known);
    }
    keywords_release(&keywords);
    return index;
}
