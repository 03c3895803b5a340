/* SPDX-License-Identifier: MIT */
/* From particles to signals on strips, and from those to clusters. */
#include "examples/algorithms.h"

#include <math.h>

static const double particle_charge = 100;
static const double cluster_threshold = 5;

/* The charge spreads over the strips near the particle. */
static void deposit(struct layer *layer, const float gain[STRIPS], double position)
{
    for (int strip = (int)position - 2; strip <= (int)position + 3; strip++) {
        double distance = strip - position;

        if (strip >= 0 && strip < STRIPS)
            layer->signal[strip] +=
                gain[strip] * (float)(particle_charge * exp(-distance * distance));
    }
}

static void simulate(struct component *self, struct event *event)
{
    struct simulator *simulator = (struct simulator *)self;
    struct random_service *random = simulator->random;
    int particles = (int)random_uniform(random, 5, 40);

    for (int layer = 0; layer < LAYERS; layer++) {
        for (int strip = 0; strip < STRIPS; strip++)
            event->layers[layer].signal[strip] = simulator->calibration->pedestal[layer][strip];
    }
    for (int particle = 0; particle < particles; particle++) {
        double start = random_uniform(random, 0, STRIPS);
        double slope = random_gaussian(random, 0, 20);

        for (int layer = 0; layer < LAYERS; layer++)
            deposit(&event->layers[layer], simulator->calibration->gain[layer],
                    random_gaussian(random, start + slope * layer, 0.2));
    }
}

struct simulator simulator_make(const char *name, struct random_service *random,
                                const struct calibration_service *calibration)
{
    return (struct simulator){{.name = name, .execute = simulate}, random, calibration};
}

/* A cluster's position is the centre of its charge. */
static void cluster_layer(struct layer *layer, const float gain[STRIPS],
                          const float pedestal[STRIPS])
{
    double charge = 0;
    double moment = 0;

    for (int strip = 0; strip < STRIPS && layer->cluster_count < MAX_CLUSTERS; strip++) {
        double strip_charge = (layer->signal[strip] - pedestal[strip]) / gain[strip];

        if (strip_charge > cluster_threshold) {
            charge += strip_charge;
            moment += strip_charge * strip;
        } else if (charge > 0) {
            layer->clusters[layer->cluster_count++] = moment / charge;
            charge = moment = 0;
        }
    }
}

static void find_clusters(struct component *self, struct event *event)
{
    const struct calibration_service *calibration = ((struct clusterer *)self)->calibration;

    for (int layer = 0; layer < LAYERS; layer++)
        cluster_layer(&event->layers[layer], calibration->gain[layer],
                      calibration->pedestal[layer]);
}

struct clusterer clusterer_make(const char *name, const struct calibration_service *calibration)
{
    return (struct clusterer){{.name = name, .execute = find_clusters}, calibration};
}
