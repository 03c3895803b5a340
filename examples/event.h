/* SPDX-License-Identifier: MIT */
/*
 * What the algorithms pass to each other. The detector is a stack of layers of strips, which
 * particles cross in straight lines. Positions are in strips, and depths in layers.
 */
#ifndef EXAMPLE_EVENT_H
#define EXAMPLE_EVENT_H

enum {
    LAYERS = 8,
    STRIPS = 2048,
    MAX_CLUSTERS = 64,
    MAX_TRACKS = 64,
};

struct layer {
    float signal[STRIPS];
    double clusters[MAX_CLUSTERS]; /* their positions, in rising order */
    int cluster_count;
};

struct track {
    double position[LAYERS];
};

/* Starts as all zero, and lives from BeginEvent to EndEvent. */
struct event {
    struct layer layers[LAYERS];
    struct track tracks[MAX_TRACKS];
    int track_count;
};

#endif
