/* SPDX-License-Identifier: MIT */
#include "cli/commands/completion/help.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "jobs/capture.h"

/* Ends the text at the separator. Returns what follows that, or NULL if there is none. */
static char *cut(char *text, const char *separator)
{
    char *found = strstr(text, separator);
    if (found == NULL)
        return NULL;
    *found = '\0';
    return found + strlen(separator);
}

static void add_term(struct help *help, struct help_term term)
{
    help->terms = memory_extend(help->terms, help->count, sizeof *help->terms);
    help->terms[help->count++] = term;
}

/* One of "--raw", "--top N", "--cache-sim=yes" and "--json[=FILE]". */
static void add_option(struct help *help, char *text, struct help_term term)
{
    char *end = text + strcspn(text, " =[");
    term.name = text;
    term.is_optional = text_after(end, "[=") != NULL;
    term.is_joined = term.is_optional || *end == '=';
    char *value = end + (*end != '\0') + term.is_optional;
    if (term.is_optional)
        cut(value, "]");
    *end = '\0';
    term.value = value;

    struct help_term *previous = help->count > 0 ? &help->terms[help->count - 1] : NULL;
    if (previous != NULL && previous->meaning == term.meaning && strlen(previous->name) == 2)
        previous->value = value;
    add_term(help, term);
}

static void add_row(struct help *help, char *row, const char *heading)
{
    char *meaning = cut(row, "  ");
    struct help_term term = {.name = row, .value = "", .heading = heading};
    term.meaning = meaning != NULL ? text_trim(meaning) : row + strlen(row);
    if (row[0] == '-') {
        for (char *next = NULL; row != NULL; row = next) {
            next = cut(row, ", ");
            add_option(help, row, term);
        }
    } else if (row[strspn(row, "abcdefghijklmnopqrstuvwxyz-")] == '\0') {
        add_term(help, term);
    }
}

static void parse(struct help *help)
{
    const char *heading = "";
    help->usage = help->text;
    char *next = cut(help->text, "\n\n");
    for (char *line = next; line != NULL; line = next) {
        next = cut(line, "\n");
        size_t indent = strspn(line, " ");
        if (indent == 2 && line[indent] != '\0')
            add_row(help, line + indent, heading);
        else if (indent == 0)
            heading = line;
    }
}

struct help help_read(const struct words *command)
{
    struct words words = {0};
    words_add(&words, "/proc/self/exe");
    for (size_t i = 0; i < command->count; i++)
        words_add(&words, command->items[i]);
    words_add(&words, "--help");
    struct capture capture = capture_run(&words);
    words_release(&words);

    struct help help = {.text = capture.output};
    if (!capture.succeeded)
        help.text[0] = '\0';
    parse(&help);
    return help;
}

const struct help_term *help_find(const struct help *help, const char *name, size_t length)
{
    for (size_t i = 0; i < help->count; i++) {
        const struct help_term *term = &help->terms[i];
        if (strlen(term->name) == length && strncmp(term->name, name, length) == 0)
            return term;
    }
    return NULL;
}

void help_release(struct help *help)
{
    free(help->terms);
    free(help->text);
}
