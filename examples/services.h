/* SPDX-License-Identifier: MIT */
/* The example's services. Each is plain data that the job owns; none can fail. */
#ifndef EXAMPLE_SERVICES_H
#define EXAMPLE_SERVICES_H

#include "examples/event.h"
#include "examples/framework.h"

/* Gives the same numbers in every job, so that profiles can be compared. */
struct random_service {
    struct component base;
    unsigned short state[3];
};

/* Knows each strip's gain, and its pedestal, which it measures again at every BeginRun. */
struct calibration_service {
    struct component base;
    struct random_service *random;
    float gain[LAYERS][STRIPS];
    float pedestal[LAYERS][STRIPS];
};

struct random_service random_service_make(const char *name);
double random_uniform(struct random_service *random, double low, double high);
double random_gaussian(struct random_service *random, double mean, double sigma);

struct calibration_service calibration_service_make(const char *name,
                                                    struct random_service *random);

#endif
