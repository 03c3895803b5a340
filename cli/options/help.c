/* SPDX-License-Identifier: MIT */
#include "cli/options/help.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_WIDTH = 80,
    OPTION_COLUMN = 23, /* where the meanings start */
    KEYWORD_COLUMN = 15,
};

char *help_label(const struct command_option *option)
{
    static const char *const before_value[] = {
        [VALUE_PLAIN] = " ", [VALUE_JOINED] = "=", [VALUE_OPTIONAL] = "[="};
    char *names = option->letter != '\0' ? text_format("-%c, --%s", option->letter, option->name)
                                         : text_format("--%s", option->name);
    if (option->value == NULL)
        return names;
    char *label = text_format("%s%s%s%s", names, before_value[option->form], option->value,
                              option->form == VALUE_OPTIONAL ? "]" : "");
    free(names);
    return label;
}

char *help_line(const struct command_option *option)
{
    if (option->initial == 0)
        return text_copy(option->help);
    return text_format("%s (default: %" PRIu64 ")", option->help, option->initial);
}

/* The first line is indented already. */
static void print_wrapped(const char *text, int indent, FILE *stream)
{
    size_t room = LINE_WIDTH - (size_t)indent;
    while (strlen(text) > room) {
        const char *blank = memrchr(text, ' ', room + 1);
        if (blank != NULL && blank[-1] == ':') /* keeps "(default: 40)" together */
            blank = memrchr(text, ' ', (size_t)(blank - text));
        if (blank == NULL)
            break;
        fprintf(stream, "%.*s\n%*s", (int)(blank - text), text, indent, "");
        text = blank + 1;
    }
    fprintf(stream, "%s\n", text);
}

static void print_row(const char *label, const char *meaning, int column, FILE *stream)
{
    if ((int)strlen(label) + 4 > column)
        fprintf(stream, "  %s\n%*s", label, column, "");
    else
        fprintf(stream, "  %-*s", column - 2, label);
    print_wrapped(meaning, column, stream);
}

static void print_options(const struct command_option *table, const char *heading, FILE *stream)
{
    for (size_t i = 0; i < option_count(table); i++) {
        if (i == 0 || table[i].heading != NULL) {
            fputc('\n', stream);
            print_wrapped(table[i].heading != NULL ? table[i].heading : heading, 0, stream);
        }
        char *label = help_label(option_of(&table[i]));
        char *line = help_line(option_of(&table[i]));
        print_row(label, line, OPTION_COLUMN, stream);
        free(line);
        free(label);
    }
}

/* Releases them. */
static void print_keywords(struct keywords keywords, FILE *stream)
{
    if (keywords.names.count > 0)
        fprintf(stream, "\n%s\n", keywords.heading);
    for (size_t i = 0; i < keywords.names.count; i++)
        print_row(keywords.names.texts[i], keywords.meanings.items[i], KEYWORD_COLUMN, stream);
    keywords_release(&keywords);
}

void help_print(const struct command *command, FILE *stream)
{
    fprintf(stream, "usage: %s\n", command->usage[0]);
    if (command->usage[1] != NULL)
        fprintf(stream, "       %s\n", command->usage[1]);
    fputc('\n', stream);
    print_wrapped(command->description, 0, stream);
    print_keywords(command_keywords(command), stream);
    print_options(command->options, "Options:", stream);
    print_options(command->other_options, command->other_heading, stream);
    for (size_t i = 0; i < option_count(command->options); i++) {
        const struct command_option *option = option_of(&command->options[i]);
        if (option->list_keywords != NULL)
            print_keywords(option->list_keywords(), stream);
    }
    if (command->notes != NULL)
        fprintf(stream, "\n%s\n", command->notes);
    if (command->print_notes != NULL) {
        fputc('\n', stream);
        command->print_notes(stream);
    }
}
