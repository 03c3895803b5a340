/* SPDX-License-Identifier: MIT */
/* Feeds an image's records to its controller, and does what that asks. */
#ifndef ALGPROF_SIDECAR_COSTS_CONTROLLER_ACTIONS_H
#define ALGPROF_SIDECAR_COSTS_CONTROLLER_ACTIONS_H

#include "sidecar/costs/thread.h"

void controller_actions_start(struct image *image);
/* Notes in the journal what the job reported and what matched, and frees the controller. */
void controller_actions_stop(struct image *image);

/* Starts a forked child where its parent is now. `forker` may be NULL. */
void controller_actions_inherit(struct image *child, const struct image *parent,
                                const struct timed_thread *forker);

/* A ring's `on_point`: works out what the point means under the image's settings. */
void controller_actions_define_point(void *image, struct ring *ring, uint32_t point);
/* Takes the ring's next record, at the image's present time. */
void controller_actions_take_record(struct image *image, struct source_ring *source);
void controller_actions_update_threads(struct image *image);

#endif
