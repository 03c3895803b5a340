/* SPDX-License-Identifier: MIT */
/* Texts by key, in order of arrival. It keeps copies. All zero is empty. */
#ifndef ALGPROF_HISTORY_STORE_FACTS_H
#define ALGPROF_HISTORY_STORE_FACTS_H

#include "base/names.h"

struct facts {
    struct names keys;
    char **values;
};

void facts_set(struct facts *facts, const char *key, const char *value);
/* NULL if there is none. */
const char *facts_get(const struct facts *facts, const char *key);
void facts_release(struct facts *facts);

#endif
