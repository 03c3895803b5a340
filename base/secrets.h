/* SPDX-License-Identifier: MIT */
/*
 * Applies the rules of nolibc/secrets.h to texts, and also hides the passwords that are known.
 * The caller frees each text that is returned.
 */
#ifndef ALGPROF_BASE_SECRETS_H
#define ALGPROF_BASE_SECRETS_H

#include "base/names.h"
#include "nolibc/secrets.h"

#define SECRET_MASK ALGPROF_SECRET_MASK

/* As it is written between the URL's colon and its @, or NULL. */
char *secrets_url_password(const char *url);
/* Adds the passwords that a connection to this database might use. */
void secrets_learn(struct names *known, const char *location);

/* A text that starts as a URL is all one URL. Also hides any whole word that is in `known`, which
 * may be NULL. */
char *secrets_hide(const char *text, const struct names *known);

#endif
