/* SPDX-License-Identifier: MIT */
#include "history/store/fingerprint.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t mix_text(uint64_t hash, const char *text)
{
    for (; text != NULL && *text != '\0'; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return hash_mix(hash, 1);
}

static uint64_t hash_subject(const struct profile *profile, enum dimension dimension,
                             struct key key)
{
    uint64_t hash = mix_text(0, profile->components[key.group].label);
    if (dimension != BY_FUNCTION)
        return hash;
    struct function function = profile_function(profile, key.subject);
    return mix_text(mix_text(mix_text(hash, function.object), function.file), function.name);
}

/* A sum, so that order makes no difference. */
static uint64_t hash_costs(const struct profile *profile, enum dimension dimension)
{
    const struct table *costs = &profile->costs[dimension];
    uint64_t sum = 0;
    for (size_t i = 0; i < costs->count; i++) {
        struct entry *entry = table_at(costs, i);
        uint64_t subject = hash_mix(hash_subject(profile, dimension, entry->key), entry->count);
        for (size_t metric = 0; metric < costs->width; metric++) {
            uint64_t hash = mix_text(subject, profile->metrics.texts[metric]);
            sum += hash_mix(hash_mix(hash, (uint64_t)entry->self[metric]),
                            (uint64_t)table_inclusive(costs, entry)[metric]);
        }
    }
    return sum;
}

static uint64_t hash_setup(const struct profile *profile)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < profile->setup.count; i++) {
        const struct entry *entry = table_at(&profile->setup, i);
        sum += mix_text(mix_text(0, profile_name(profile, entry->key.subject)),
                        profile_name(profile, entry->count));
    }
    return sum;
}

struct fingerprint fingerprint_of(const struct profile *profile, const char *commit)
{
    struct fingerprint fingerprint = {0};
    uint64_t processes = 0;
    for (size_t i = 0; i < profile->process_ids.count; i++) {
        const struct process *process = &profile->processes[i];
        /* Only algprof records a host. For other tools, `run` is a path. */
        bool is_own = process_is_own(process);
        uint64_t hash = mix_text(0, is_own ? profile->process_ids.texts[i] : process->rank);
        processes += hash_mix(hash_mix(hash, process->pid), process->state);
        fingerprint.has_run_id |= is_own;
    }
    uint64_t hash = hash_mix(processes, hash_costs(profile, BY_COMPONENT));
    hash = hash_mix(hash, hash_costs(profile, BY_FUNCTION));
    if (!fingerprint.has_run_id)
        hash = mix_text(hash_mix(hash, hash_setup(profile)), commit);
    snprintf(fingerprint.text, sizeof fingerprint.text, "%016" PRIx64, hash);
    return fingerprint;
}
