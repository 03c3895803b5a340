/* SPDX-License-Identifier: MIT */
/* From clusters to tracks, and the lines that fit them. */
#include "examples/algorithms.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

/* How far a cluster may lie from where a track is expected. */
static const double road_width = 2;

struct line {
    double start;
    double slope;
};

static double residual(struct line line, int layer, double position)
{
    return fabs(position - (line.start + line.slope * layer));
}

/* Takes from each layer a cluster near the line. False if some layer has none. */
static bool follow(const struct event *event, struct line line, struct track *track)
{
    for (int depth = 0; depth < LAYERS; depth++) {
        const struct layer *layer = &event->layers[depth];
        int i = 0;

        while (i < layer->cluster_count && residual(line, depth, layer->clusters[i]) > road_width)
            i++;
        if (i == layer->cluster_count)
            return false;
        track->position[depth] = layer->clusters[i];
    }
    return true;
}

/* Tries the line through every pair of clusters in the outer layers, so busy events are costly. */
static void find_tracks(struct component *self, struct event *event)
{
    const struct layer *first = &event->layers[0];
    const struct layer *last = &event->layers[LAYERS - 1];

    (void)self;
    for (int i = 0; i < first->cluster_count; i++) {
        for (int j = 0; j < last->cluster_count && event->track_count < MAX_TRACKS; j++) {
            double rise = last->clusters[j] - first->clusters[i];
            struct line line = {first->clusters[i], rise / (LAYERS - 1)};

            if (follow(event, line, &event->tracks[event->track_count]))
                event->track_count++;
        }
    }
}

struct component track_finder_make(const char *name)
{
    return (struct component){.name = name, .execute = find_tracks};
}

static struct line least_squares(const struct track *track, const double weight[LAYERS])
{
    double sum = 0;
    double sum_z = 0;
    double sum_x = 0;
    double sum_zz = 0;
    double sum_zx = 0;

    for (int z = 0; z < LAYERS; z++) {
        sum += weight[z];
        sum_z += weight[z] * z;
        sum_x += weight[z] * track->position[z];
        sum_zz += weight[z] * z * z;
        sum_zx += weight[z] * z * track->position[z];
    }
    double slope = (sum * sum_zx - sum_z * sum_x) / (sum * sum_zz - sum_z * sum_z);
    return (struct line){(sum_x - slope * sum_z) / sum, slope};
}

static struct line fit(const struct track *track, int iterations)
{
    double weight[LAYERS];

    for (int layer = 0; layer < LAYERS; layer++)
        weight[layer] = 1;
    struct line line = least_squares(track, weight);
    for (int iteration = 1; iteration < iterations; iteration++) {
        for (int layer = 0; layer < LAYERS; layer++)
            weight[layer] = exp(-4 * residual(line, layer, track->position[layer]));
        line = least_squares(track, weight);
    }
    return line;
}

static void fit_tracks(struct component *self, struct event *event)
{
    struct fitter *fitter = (struct fitter *)self;

    for (int i = 0; i < event->track_count; i++) {
        const struct track *track = &event->tracks[i];
        struct line line = fit(track, fitter->iterations);

        for (int layer = 0; layer < LAYERS; layer++)
            fitter->residual_sum += residual(line, layer, track->position[layer]) / LAYERS;
        fitter->tracks++;
    }
}

static void print_fits(struct component *self)
{
    const struct fitter *fitter = (struct fitter *)self;

    if (fitter->tracks > 0)
        printf("%s: %ld tracks, mean residual %.4f strips\n", self->name, fitter->tracks,
               fitter->residual_sum / (double)fitter->tracks);
}

struct fitter fitter_make(const char *name, int iterations)
{
    return (struct fitter){.base = {.name = name, .execute = fit_tracks, .finalize = print_fits},
                           .iterations = iterations};
}
