/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/times/weights.h"

#include "analysis/views/cycles.h"

struct weights weights_of_metric(const struct profile *profile, const char *name)
{
    struct weights weights = {0};
    uint32_t metric = names_find(&profile->metrics, name);
    if (metric != NOT_FOUND) {
        weights.width = (size_t)metric + 1;
        weights.of[metric] = 1;
    }
    return weights;
}

void weights_add(struct weights *sum, const struct weights *more, double factor)
{
    for (size_t i = 0; i < more->width; i++)
        sum->of[i] += factor * more->of[i];
    if (more->width > sum->width)
        sum->width = more->width;
}

static struct weights penalties(const struct profile *profile, bool of_branches)
{
    struct cycle_model model = cycle_model_for(profile);
    struct weights weights = {0};
    for (size_t i = 0; i < model.width; i++) {
        if (model.weights[i] > 1 && (profile->metrics.texts[i][0] == 'B') == of_branches) {
            weights.of[i] = (double)model.weights[i];
            weights.width = i + 1;
        }
    }
    return weights;
}

struct weights weights_of_cache_misses(const struct profile *profile)
{
    return penalties(profile, false);
}

struct weights weights_of_last_level_misses(const struct profile *profile)
{
    struct weights weights = weights_of_cache_misses(profile);
    for (size_t i = 0; i < weights.width; i++) {
        if (weights.of[i] > 0 && profile->metrics.texts[i][1] == '1')
            weights.of[i] = 0;
    }
    return weights;
}

struct weights weights_of_mispredictions(const struct profile *profile)
{
    return penalties(profile, true);
}

double weigh(const struct weights *weights, const cost_t *costs)
{
    double sum = 0;
    for (size_t i = 0; i < weights->width; i++)
        sum += weights->of[i] * (double)costs[i];
    return sum > 0 ? sum : 0;
}
