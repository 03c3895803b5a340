/* SPDX-License-Identifier: MIT */
/* The example job: it simulates and reconstructs tracks, in two runs of some events each. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples/algorithms.h"

static void run(int events_per_run, int tight_iterations)
{
    struct random_service random = random_service_make("RandomSvc");
    struct calibration_service calibration = calibration_service_make("CalibrationSvc", &random);

    struct simulator simulator = simulator_make("Simulator", &random, &calibration);
    struct clusterer clusterer = clusterer_make("Clusterer", &calibration);
    struct component finder = track_finder_make("TrackFinder");
    /* Two instances of one algorithm: a profile by function alone cannot tell them apart. */
    struct fitter loose = fitter_make("LooseFitter", 2);
    struct fitter tight = fitter_make("TightFitter", tight_iterations);
    struct component *tracking_steps[] = {&finder, &loose.base, &tight.base, NULL};
    struct sequencer tracking = sequencer_make("Tracking", tracking_steps);

    struct component *services[] = {&random.base, &calibration.base, NULL};
    struct component *algorithms[] = {&simulator.base, &clusterer.base, &tracking.base, NULL};
    struct job job = {services, algorithms, .runs = 2, .events_per_run = events_per_run};

    job_run(&job);
}

/* 0 unless the text is a positive number. */
static int count_in(const char *text)
{
    char *rest = NULL;
    long count = strtol(text, &rest, 10);

    return *rest == '\0' && count > 0 && count <= INT_MAX ? (int)count : 0;
}

int main(int argc, char **argv)
{
    int events_per_run = argc > 1 ? count_in(argv[1]) : 10;
    int tight_iterations = argc > 2 ? count_in(argv[2]) : 20;

    if (argc > 3 || events_per_run == 0 || tight_iterations == 0) {
        fprintf(stderr, "usage: %s [EVENTS-PER-RUN [TIGHT-FITTER-ITERATIONS]]\n", argv[0]);
        return 2;
    }
    run(events_per_run, tight_iterations);
    if (fflush(stdout) != 0) {
        perror("standard output");
        return 1;
    }
    return 0;
}
