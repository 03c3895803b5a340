/* SPDX-License-Identifier: MIT */
/* How a command describes itself. Its parsing, help, completion and man page all read this. */
#ifndef ALGPROF_CLI_OPTIONS_TABLE_H
#define ALGPROF_CLI_OPTIONS_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/names.h"
#include "base/words.h"

/* The fixed words that a value or an operand may be, such as the views of --by. */
struct keywords {
    const char *noun;    /* "view" */
    const char *heading; /* "Views:" */
    struct names names;
    struct words meanings;
};

enum value_form {
    VALUE_PLAIN,    /* --top N or --top=N */
    VALUE_JOINED,   /* only --cache-sim=yes */
    VALUE_OPTIONAL, /* --json or --json=FILE */
};

struct given_option;

/* A row of a command's table. The table ends with a row that is all zero. */
struct command_option {
    const char *name;
    /* What stands for the value, or NULL if it takes none. FILE, PATH, OUT and DATABASE are
     * completed as files, and DIR as a directory. */
    const char *value;
    /* Checks the value and stores it. Returns KEEP_GOING or an exit status. NULL ignores it. */
    int (*take)(void *place, const struct given_option *given);
    size_t at; /* the offset of that place in the command's request; 0 gives all of the request */

    enum value_form form;
    int variant;      /* tells apart the options that have one `take` */
    uint64_t initial; /* unless 0, the default of a place that is a uint64_t */
    uint64_t most;    /* for take_count() */
    struct keywords (*list_keywords)(void);

    const char *help;   /* one sentence, without its capital and its full stop */
    const char *manual; /* the sentences that the man page adds, or NULL */
    char letter;        /* of its short form, if it has one */

    /* Only these and `at` are set in a row that points to a shared option. */
    bool needs_job;                      /* see struct operands */
    const char *heading;                 /* starts a group of options */
    const struct command_option *shared; /* an option that is defined once, for several commands */
};

enum operand_kind {
    OPERANDS_OTHER,
    OPERANDS_FILES,
    OPERANDS_DIRECTORY,
};

struct command {
    const char *name; /* what follows "algprof", such as "db add" */
    /* Takes the arguments from the command's own word on, and returns the exit status. */
    int (*run)(int argc, char **argv);

    const char *summary; /* for the list of commands; written as an option's help is */
    const char *usage[2];
    const char *description;           /* one paragraph */
    const char *notes;                 /* lines for the end of the help, or NULL */
    void (*print_notes)(FILE *stream); /* those that are not constant, or NULL */

    const struct command_option *options; /* or NULL */
    /* Those that it hands on to another parser. They are only described and completed. */
    const struct command_option *other_options;
    const char *other_heading;
    const char *unknown_option_hint;

    enum operand_kind operands;
    bool takes_job;                           /* as "-- COMMAND..." */
    const struct command *const *subcommands; /* ends with NULL */
    struct keywords (*list_keywords)(void);   /* of the operand that has this index: */
    size_t keyword_operand;
};

/* The row itself, or the shared option that it stands for. */
const struct command_option *option_of(const struct command_option *row);
/* As a message names it: "-o", or "--top" if it has no letter. The caller frees it. */
char *option_short_name(const struct command_option *option);
/* The table may be NULL. */
size_t option_count(const struct command_option *table);
/* The row that the start of a word names in full, as "--top" or "-o" does, or NULL. */
const struct command_option *option_find(const struct command_option *table, const char *word,
                                         size_t length);

/* NULL if it has no such subcommand. */
const struct command *command_find(const struct command *parent, const char *word);
/* Its subcommands or its operand's keywords, if it has either. */
struct keywords command_keywords(const struct command *command);

void keywords_add(struct keywords *keywords, const char *name, const char *meaning);
void keywords_release(struct keywords *keywords);

#endif
