/* SPDX-License-Identifier: MIT */
#include "examples/services.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct random_service random_service_make(const char *name)
{
    return (struct random_service){.base = {.name = name}, .state = {1, 2, 3}};
}

double random_uniform(struct random_service *random, double low, double high)
{
    return low + (high - low) * erand48(random->state);
}

/* The Box-Muller transform. */
double random_gaussian(struct random_service *random, double mean, double sigma)
{
    double radius = sqrt(-2 * log(1 - random_uniform(random, 0, 1)));

    return mean + sigma * radius * cos(random_uniform(random, 0, 2 * M_PI));
}

static void fill_gaussian(float table[LAYERS][STRIPS], struct random_service *random, double mean,
                          double sigma)
{
    for (int layer = 0; layer < LAYERS; layer++) {
        for (int strip = 0; strip < STRIPS; strip++)
            table[layer][strip] = (float)random_gaussian(random, mean, sigma);
    }
}

static void measure_gains(struct component *self)
{
    struct calibration_service *calibration = (struct calibration_service *)self;

    fill_gaussian(calibration->gain, calibration->random, 1, 0.05);
}

static void measure_pedestals(struct component *self, const char *incident)
{
    struct calibration_service *calibration = (struct calibration_service *)self;

    if (strcmp(incident, "BeginRun") == 0)
        fill_gaussian(calibration->pedestal, calibration->random, 20, 2);
}

struct calibration_service calibration_service_make(const char *name, struct random_service *random)
{
    return (struct calibration_service){
        .base = {.name = name, .initialize = measure_gains, .handle = measure_pedestals},
        .random = random};
}
