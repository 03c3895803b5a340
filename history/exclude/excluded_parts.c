/* SPDX-License-Identifier: MIT */
#include "history/exclude/excluded_parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/text.h"

enum {
    FIELD_COUNT = 4,
    CHECKSUM_SIZE = sizeof "01234567",
};

/* Takes over the text. */
static void put(struct buffer *parts, char *text)
{
    buffer_add(parts, text, strlen(text) + 1);
    free(text);
}

static char *checksum_of(const struct buffer *parts, size_t size)
{
    return text_format("%08lx", crc32_z(0, parts->bytes, size));
}

void excluded_parts_write(struct buffer *parts, const struct profile *profile,
                          const struct excluded_costs *excluded)
{
    const struct table *components = &profile->costs[BY_COMPONENT];
    struct table sums = {.width = components->width};
    for (size_t i = 0; i < excluded->functions.count; i++) {
        const struct entry *part = table_at(&excluded->functions, i);
        table_add(&sums, (struct key){.group = part->key.group}, 0, part->self, NULL);
    }
    for (size_t i = 0; i < components->count; i++) {
        const struct entry *whole = table_at(components, i);
        const cost_t *part = table_entry(&sums, whole->key)->self;
        for (size_t metric = 0; metric < sums.width; metric++) {
            if (part[metric] == 0)
                continue;
            put(parts, text_copy(profile->components[whole->key.group].label));
            put(parts, text_copy(profile->metrics.texts[metric]));
            put(parts, text_format("%" PRId64, part[metric]));
            put(parts, text_format("%" PRId64, whole->self[metric]));
        }
    }
    put(parts, checksum_of(parts, parts->size));
    table_release(&sums);
}

static bool are_whole(const struct buffer *parts)
{
    if (parts->size < CHECKSUM_SIZE)
        return false;
    size_t size = parts->size - CHECKSUM_SIZE;
    char *checksum = checksum_of(parts, size);
    bool matches = memcmp(checksum, parts->bytes + size, CHECKSUM_SIZE) == 0;
    free(checksum);
    return matches;
}

bool excluded_parts_read(const struct buffer *parts, const struct samples *samples,
                         struct sample *sample, const struct rule *rule)
{
    if (!are_whole(parts))
        return false;
    const char *fields[FIELD_COUNT];
    for (size_t at = 0, count = 0; at < parts->size - CHECKSUM_SIZE;) {
        fields[count] = (const char *)parts->bytes + at;
        at += strlen(fields[count]) + 1;
        count = (count + 1) % FIELD_COUNT;
        if (count == 0)
            sample_exclude(samples, sample, rule,
                           (struct excluded_part){fields[0], fields[1],
                                                  strtoll(fields[2], NULL, 10),
                                                  strtoll(fields[3], NULL, 10)});
    }
    return true;
}
