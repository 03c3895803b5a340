/* SPDX-License-Identifier: MIT */
/*
 * Finds passwords in free text: that of a URL, and the value of a key or an option whose name ends
 * in "password", "token" or the like. The caller frees each text that is returned.
 */
#ifndef ALGPROF_HISTORY_SECRETS_H
#define ALGPROF_HISTORY_SECRETS_H

#include "dumps/profile.h"

#define SECRET_MASK "***"

bool secrets_is_key(const char *key);
/* As it is written between the URL's colon and its @, or NULL. */
char *secrets_url_password(const char *url);
/* Adds the passwords that a connection to this database might use. */
void secrets_learn(struct names *known, const char *location);

/* Also hides any whole word that is in `known`, which may be NULL. */
char *secrets_hide(const char *text, const struct names *known);
/* The same, but here a URL at the start ends at a blank, as any other does. */
char *secrets_hide_in_message(const char *message);
/* In its commands and warnings. Its set of names keeps the old texts. */
void secrets_hide_in_profile(struct profile *profile, const struct names *known);

#endif
