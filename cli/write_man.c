/* SPDX-License-Identifier: MIT */
/*
 * Makes a command's man page, for the build: write_man algprof-run <algprof-run.1.in
 * The template's lines @USAGE@, @COMMANDS@ and @OPTIONS@ are filled in from the command's table.
 */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/common/commands.h"
#include "cli/options/help.h"

/* Roff would read these as its own syntax, or print them as typographic marks. */
static void print_character(char character)
{
    static const char special[] = "\\-'`~^";
    static const char *const escapes[] = {"e", "-", "(aq", "(ga", "(ti", "(ha"};
    const char *found = strchr(special, character);
    if (found != NULL)
        printf("\\%s", escapes[found - special]);
    else
        putchar(character);
}

/* A full stop at the start of a line would make it a request. */
static void print_text(const char *text)
{
    if (text[0] == '.')
        fputs("\\&", stdout);
    for (; *text != '\0'; text++)
        print_character(*text);
}

static void print_paragraph(const char *request, const char *text)
{
    puts(request);
    print_text(text);
    putchar('\n');
}

/* What is typed as it stands is bold. What stands for a value has a capital, and is italic. */
static void print_syntax(const char *text)
{
    for (char font = 'R'; *text != '\0'; text++) {
        char before = font;
        if (strchr(" []|.", *text) != NULL)
            font = 'R';
        else
            font = isupper((unsigned char)*text) || before == 'I' ? 'I' : 'B';
        if (font != before)
            printf("\\f%c", font);
        print_character(*text);
    }
}

static void print_usage(const struct command *command)
{
    for (size_t i = 0; i < COUNT_OF(command->usage) && command->usage[i] != NULL; i++) {
        fputs(i > 0 ? ".br\n" : "", stdout);
        print_syntax(command->usage[i]);
        puts("\\fR");
    }
}

/* The help line becomes a sentence. */
static void print_entry(const char *label, const char *line)
{
    puts(".TP");
    print_syntax(label);
    char *sentence = text_format("%c%s.", toupper((unsigned char)line[0]), line + 1);
    print_paragraph("\\fR", sentence);
    free(sentence);
}

/* Releases them. */
static void print_keywords(struct keywords keywords)
{
    for (size_t i = 0; i < keywords.names.count; i++)
        print_entry(keywords.names.texts[i], keywords.meanings.items[i]);
    keywords_release(&keywords);
}

static void print_option(const struct command_option *option, bool in_full)
{
    char *label = help_label(option);
    char *line = help_line(option);
    print_entry(label, line);
    free(line);
    free(label);
    if (in_full && option->manual != NULL) {
        print_text(option->manual);
        putchar('\n');
    }
    if (in_full && option->list_keywords != NULL) {
        puts(".RS");
        print_keywords(option->list_keywords());
        puts(".RE");
    }
}

static void print_options(const struct command *command)
{
    for (size_t i = 0; i < option_count(command->options); i++) {
        if (command->options[i].heading != NULL)
            print_paragraph(".PP", command->options[i].heading);
        print_option(option_of(&command->options[i]), true);
    }
    if (command->other_options != NULL)
        print_paragraph(".PP", command->other_heading);
    for (size_t i = 0; i < option_count(command->other_options); i++)
        print_option(option_of(&command->other_options[i]), false);

    for (size_t i = 0; command->subcommands != NULL && command->subcommands[i] != NULL; i++) {
        printf(".SS algprof %s\n", command->subcommands[i]->name);
        print_usage(command->subcommands[i]);
        print_paragraph(".PP", command->subcommands[i]->description);
        print_options(command->subcommands[i]);
    }
}

static bool fill_in(const struct command *command)
{
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) >= 0) {
        if (text_equal(line, "@USAGE@\n"))
            print_usage(command);
        else if (text_equal(line, "@COMMANDS@\n"))
            print_keywords(command_keywords(command));
        else if (text_equal(line, "@OPTIONS@\n"))
            print_options(command);
        else
            fputs(line, stdout);
    }
    free(line);
    return !ferror(stdin) && fflush(stdout) == 0 && !ferror(stdout);
}

int main(int argc, char **argv)
{
    const char *page = argc == 2 ? argv[1] : "";
    const char *word = text_after(page, "algprof-");
    const struct command *command = word != NULL ? command_find(&command_algprof, word) : NULL;
    if (text_equal(page, "algprof"))
        command = &command_algprof;
    if (command == NULL) {
        say("there is no command for the man page '%s'", page);
        return STATUS_USAGE;
    }
    if (!fill_in(command)) {
        say("cannot make the man page '%s': %s", page, strerror(errno));
        return STATUS_FAILED;
    }
    return STATUS_OK;
}
