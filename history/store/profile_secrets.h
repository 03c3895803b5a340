/* SPDX-License-Identifier: MIT */
/* Hides the secrets in a profile before it is stored or shown. */
#ifndef ALGPROF_HISTORY_STORE_PROFILE_SECRETS_H
#define ALGPROF_HISTORY_STORE_PROFILE_SECRETS_H

#include "dumps/model/profile.h"

/* As secrets_hide(), in its commands and warnings. Its set of names keeps the old texts. */
void profile_hide_secrets(struct profile *profile, const struct names *known);

#endif
