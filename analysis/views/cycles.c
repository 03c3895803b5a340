/* SPDX-License-Identifier: MIT */
#include "analysis/views/cycles.h"

/* I2mr, D2mr and D2mw are what old versions of Valgrind call the last level. */
static const struct {
    const char *metric;
    cost_t weight;
} penalties[] = {
    {"Bcm", 10},   {"Bim", 10},   {"I1mr", 10},  {"D1mr", 10},  {"D1mw", 10},  {"ILmr", 100},
    {"DLmr", 100}, {"DLmw", 100}, {"I2mr", 100}, {"D2mr", 100}, {"D2mw", 100},
};

struct cycle_model cycle_model_for(const struct profile *profile)
{
    struct cycle_model model = {.width = profile->metrics.count};
    uint32_t instructions = names_find(&profile->metrics, "Ir");
    if (instructions == NOT_FOUND)
        return model;
    model.weights[instructions] = 1;
    for (size_t i = 0; i < COUNT_OF(penalties); i++) {
        uint32_t metric = names_find(&profile->metrics, penalties[i].metric);
        if (metric != NOT_FOUND) {
            model.weights[metric] = penalties[i].weight;
            model.applies = true;
        }
    }
    return model;
}

cost_t cycle_estimate(const struct cycle_model *model, const cost_t *costs)
{
    cost_t sum = 0;
    for (size_t i = 0; i < model->width; i++) {
        cost_t cycles = 0;
        if (__builtin_mul_overflow(costs[i], model->weights[i], &cycles))
            return INT64_MAX;
        costs_add(&sum, &cycles, 1);
    }
    return sum;
}
