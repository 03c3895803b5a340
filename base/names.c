/* SPDX-License-Identifier: MIT */
#include "base/names.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static uint32_t hash_text(const char *text)
{
    size_t length = strlen(text);
    uint64_t hash = length;
    uint64_t word = 0;
    for (; length >= sizeof word; length -= sizeof word, text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = hash_mix(hash, word);
    }
    word = 0;
    memcpy(&word, text, length);
    return (uint32_t)hash_mix(hash, word);
}

static uint32_t find(const struct names *names, const char *text, uint32_t hash)
{
    size_t probes = 0;
    uint32_t id = 0;
    while ((id = slots_next(&names->index, hash, &probes)) != NOT_FOUND) {
        if (strcmp(names->texts[id], text) == 0)
            break;
    }
    return id;
}

uint32_t names_find(const struct names *names, const char *text)
{
    return find(names, text, hash_text(text));
}

uint32_t names_add(struct names *names, const char *text)
{
    uint32_t hash = hash_text(text);
    uint32_t id = find(names, text, hash);
    if (id != NOT_FOUND)
        return id;
    slots_add(&names->index, hash, names->count);
    APPEND(names->texts, names->count, text_copy(text));
    return (uint32_t)names->count - 1;
}

uint32_t names_take(struct names *names, char *text)
{
    uint32_t id = names_add(names, text);
    free(text);
    return id;
}

const char *names_keep(struct names *names, const char *text)
{
    uint32_t id = names_add(names, text);
    return names->texts[id];
}

const char *names_add_vformat(struct names *names, const char *format, va_list arguments)
{
    uint32_t id = names_take(names, text_vformat(format, arguments));
    return names->texts[id];
}

const char *names_add_format(struct names *names, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *kept = names_add_vformat(names, format, arguments);
    va_end(arguments);
    return kept;
}

char *names_join(const struct names *names, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < names->count; i++)
        size += strlen(separator) + strlen(names->texts[i]);
    char *joined = memory_zeroed(size, 1);
    char *out = joined;
    for (size_t i = 0; i < names->count; i++)
        out = stpcpy(stpcpy(out, i > 0 ? separator : ""), names->texts[i]);
    return joined;
}

char *names_abridge(const struct names *names)
{
    return names->count > 2 ? text_format("%s and %zu more", names->texts[0], names->count - 1)
                            : names_join(names, " and ");
}

void names_release(struct names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->texts[i]);
    free(names->texts);
    slots_release(&names->index);
    *names = (struct names){0};
}
