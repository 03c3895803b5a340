/* SPDX-License-Identifier: MIT */
/* The short ways in which users write a function's name, both to the tool and in rules. */
#ifndef ALGPROF_NOLIBC_PLAIN_NAME_H
#define ALGPROF_NOLIBC_PLAIN_NAME_H

#include <stdbool.h>

#define PLAIN_NAME_ANONYMOUS "(anonymous namespace)::"

/* These three change the name in place. */

/* Removes the return type, parameters, qualifiers, tags, version and "thunk to", and the place of
 * generated code. Returns whether the name was that of a thunk. */
bool plain_name_make(char *name);
void plain_name_cut_anonymous(char *name);
/* Removes the arguments of templates from a plain name. */
void plain_name_cut_arguments(char *name);

/* Whether a user's text may have been copied from a table, with parameters or shortened. */
bool plain_name_may_be_shown(const char *text);
bool plain_name_may_be_regex(const char *text);
/* Whether a table may show `name` as `shown`, in which ... stands for what is left out. Both have
 * been through spelling_abbreviate(). */
bool plain_name_fits(const char *shown, const char *name);

#endif
