/* SPDX-License-Identifier: MIT */
#include "history/store/facts.h"

#include <stdlib.h>

#include "base/memory.h"

void facts_set(struct facts *facts, const char *key, const char *value)
{
    char *copy = text_copy(value);
    size_t count = facts->keys.count;
    uint32_t index = names_add(&facts->keys, key);
    if (index == count)
        facts->values = memory_extend(facts->values, count, sizeof *facts->values);
    else
        free(facts->values[index]);
    facts->values[index] = copy;
}

const char *facts_get(const struct facts *facts, const char *key)
{
    uint32_t index = names_find(&facts->keys, key);
    return index != NOT_FOUND ? facts->values[index] : NULL;
}

void facts_release(struct facts *facts)
{
    for (size_t i = 0; i < facts->keys.count; i++)
        free(facts->values[i]);
    free(facts->values);
    names_release(&facts->keys);
    *facts = (struct facts){0};
}
