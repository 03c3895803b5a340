/* SPDX-License-Identifier: MIT */
/* The example job: it simulates and reconstructs tracks, in two runs of some events each. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples/algorithms.h"

static void run(int events_per_run)
{
    struct random_service random = random_service_make("RandomSvc");
    struct calibration_service calibration = calibration_service_make("CalibrationSvc", &random);

    struct simulator simulator = simulator_make("Simulator", &random, &calibration);
    struct clusterer clusterer = clusterer_make("Clusterer", &calibration);
    struct component finder = track_finder_make("TrackFinder");
    /* Two instances of one algorithm: a profile by function alone cannot tell them apart. */
    struct fitter loose = fitter_make("LooseFitter", 2);
    struct fitter tight = fitter_make("TightFitter", 20);
    struct component *tracking_steps[] = {&finder, &loose.base, &tight.base, NULL};
    struct sequencer tracking = sequencer_make("Tracking", tracking_steps);

    struct component *services[] = {&random.base, &calibration.base, NULL};
    struct component *algorithms[] = {&simulator.base, &clusterer.base, &tracking.base, NULL};
    struct job job = {services, algorithms, .runs = 2, .events_per_run = events_per_run};

    job_run(&job);
}

int main(int argc, char **argv)
{
    char *rest = "";
    long events_per_run = argc > 1 ? strtol(argv[1], &rest, 10) : 10;

    if (argc > 2 || *rest != '\0' || events_per_run < 1 || events_per_run > INT_MAX) {
        fprintf(stderr, "usage: %s [EVENTS-PER-RUN]\n", argv[0]);
        return 2;
    }
    run((int)events_per_run);
    if (fflush(stdout) != 0) {
        perror("standard output");
        return 1;
    }
    return 0;
}
