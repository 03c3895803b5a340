/* SPDX-License-Identifier: MIT */
/* Reads a command line by the command's table. */
#ifndef ALGPROF_CLI_OPTIONS_PARSE_H
#define ALGPROF_CLI_OPTIONS_PARSE_H

#include "base/status.h"
#include "cli/options/table.h"

enum {
    KEEP_GOING = -1 /* in place of an exit status */
};

/* An option as it stands on the command line. */
struct given_option {
    const char *command;
    const struct command_option *option;
    const char *name;  /* for messages, such as "-o" or "--top" */
    const char *value; /* or NULL */
    char *const *rest; /* the arguments that follow it */
};

/* What is left after the options. It borrows from the arguments. */
struct operands {
    const char *const *words;
    size_t count;
    char **job; /* what follows "--", if the command takes a job; NULL if there is no "--" */
    const struct command_option *needing_job; /* the last option with `needs_job`, or NULL */
};

/* What one of a command's --json, --markdown and --html FILE has chosen. */
struct output_choice {
    enum {
        OUTPUT_TEXT,
        OUTPUT_JSON,
        OUTPUT_MARKDOWN,
        OUTPUT_HTML
    } format;
    const char *file; /* or NULL */
};

/* Stores the options in the request, and answers --help. Returns KEEP_GOING or an exit status. */
int options_parse(const struct command *command, void *request, int argc, char **argv,
                  struct operands *operands);

/* The `take` functions for plain values, with the types of their places. */
int take_flag(void *place, const struct given_option *given);     /* bool */
int take_text(void *place, const struct given_option *given);     /* const char * */
int take_name(void *place, const struct given_option *given);     /* the same, but not empty */
int take_number(void *place, const struct given_option *given);   /* uint64_t */
int take_count(void *place, const struct given_option *given);    /* the same, from 1 to `most` */
int take_each(void *place, const struct given_option *given);     /* struct words */
int take_distinct(void *place, const struct given_option *given); /* struct names */
int take_quoted(void *place, const struct given_option *given);   /* struct words, split as by sh */
int take_output(void *place, const struct given_option *given);   /* struct output_choice */

/* The index of one of the option's keywords, or NOT_FOUND after a usage error that lists them. */
uint32_t option_choose(const struct given_option *given, const char *keyword);

#endif
