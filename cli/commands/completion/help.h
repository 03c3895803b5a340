/* SPDX-License-Identifier: MIT */
/* Reads what a command's --help prints, so that completion has no list of its own to go stale. */
#ifndef ALGPROF_CLI_COMMANDS_COMPLETION_HELP_H
#define ALGPROF_CLI_COMMANDS_COMPLETION_HELP_H

#include <stdbool.h>

#include "base/words.h"

/* From a line that is indented by two spaces, with two more between its terms and their meaning.
 * "-o, --out-dir DIR" gives two terms, and both have the value. */
struct help_term {
    const char *name;    /* an option with its dashes, or one word in lower case */
    const char *value;   /* what stands for an option's value, such as "DIR"; "" if it has none */
    bool is_joined;      /* the value must follow '=' */
    bool is_optional;    /* and may be left out */
    const char *meaning; /* its first line */
    const char *heading; /* such as "Views:"; "" if it is under none */
};

struct help {
    char *text;  /* everything above points into this */
    char *usage; /* the first paragraph */
    struct help_term *terms;
    size_t count;
};

/* Of the command with these words, such as "db" and "add". It is empty if that has none. */
struct help help_read(const struct words *command);
/* NULL if there is none. The name is the first `length` bytes. */
const struct help_term *help_find(const struct help *help, const char *name, size_t length);
void help_release(struct help *help);

#endif
