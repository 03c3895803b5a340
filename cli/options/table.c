/* SPDX-License-Identifier: MIT */
#include "cli/options/table.h"

#include <string.h>

#include "base/text.h"

const struct command_option *option_of(const struct command_option *row)
{
    return row->shared != NULL ? row->shared : row;
}

char *option_short_name(const struct command_option *option)
{
    return option->letter != '\0' ? text_format("-%c", option->letter)
                                  : text_format("--%s", option->name);
}

size_t option_count(const struct command_option *table)
{
    size_t count = 0;
    while (table != NULL && option_of(&table[count])->name != NULL)
        count++;
    return count;
}

static bool is_named(const struct command_option *option, const char *word, size_t length)
{
    const char *name = text_after(word, "--");
    if (name == NULL)
        return length == 2 && word[1] == option->letter;
    return length == 2 + strlen(option->name) && text_after(name, option->name) != NULL;
}

const struct command_option *option_find(const struct command_option *table, const char *word,
                                         size_t length)
{
    for (size_t i = 0; i < option_count(table); i++) {
        if (is_named(option_of(&table[i]), word, length))
            return &table[i];
    }
    return NULL;
}

static const char *last_word(const char *name)
{
    const char *blank = strrchr(name, ' ');
    return blank != NULL ? blank + 1 : name;
}

const struct command *command_find(const struct command *parent, const char *word)
{
    for (size_t i = 0; parent->subcommands != NULL && parent->subcommands[i] != NULL; i++) {
        if (text_equal(word, last_word(parent->subcommands[i]->name)))
            return parent->subcommands[i];
    }
    return NULL;
}

struct keywords command_keywords(const struct command *command)
{
    if (command->list_keywords != NULL)
        return command->list_keywords();
    struct keywords keywords = {.heading = "Commands:"};
    for (size_t i = 0; command->subcommands != NULL && command->subcommands[i] != NULL; i++) {
        const struct command *subcommand = command->subcommands[i];
        keywords_add(&keywords, last_word(subcommand->name), subcommand->summary);
    }
    return keywords;
}

void keywords_add(struct keywords *keywords, const char *name, const char *meaning)
{
    names_add(&keywords->names, name);
    words_add(&keywords->meanings, meaning);
}

void keywords_release(struct keywords *keywords)
{
    names_release(&keywords->names);
    words_release(&keywords->meanings);
}
