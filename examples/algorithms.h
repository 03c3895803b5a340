/* SPDX-License-Identifier: MIT */
/*
 * The example's algorithms, in the order in which they run. Each is plain data that the job owns,
 * and borrows its services. What does not fit into an event is dropped.
 */
#ifndef EXAMPLE_ALGORITHMS_H
#define EXAMPLE_ALGORITHMS_H

#include "examples/framework.h"
#include "examples/services.h"

/* Sends particles through the detector, and leaves signals on the strips. */
struct simulator {
    struct component base;
    struct random_service *random;
    const struct calibration_service *calibration;
};

/* Joins neighbouring strips with a signal into clusters. */
struct clusterer {
    struct component base;
    const struct calibration_service *calibration;
};

/* Fits a line to each track, and prints how well they fitted when it is finalized. */
struct fitter {
    struct component base;
    int iterations; /* each gives less weight to the clusters that lie far from the line */
    long tracks;
    double residual_sum;
};

struct simulator simulator_make(const char *name, struct random_service *random,
                                const struct calibration_service *calibration);
struct clusterer clusterer_make(const char *name, const struct calibration_service *calibration);
/* Finds the clusters that line up through all layers. */
struct component track_finder_make(const char *name);
struct fitter fitter_make(const char *name, int iterations);

#endif
