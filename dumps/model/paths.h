/* SPDX-License-Identifier: MIT */
/*
 * The call paths that the tool recorded. A path is a frame on top of a shorter path. Paths that
 * differ only in the lines of their calls, or in a frame's `source`, are different paths here.
 */
#ifndef ALGPROF_DUMPS_MODEL_PATHS_H
#define ALGPROF_DUMPS_MODEL_PATHS_H

#include "dumps/model/profile.h"

#define PATH_NONE 0U
#define PATHS_ESTIMATED "call paths are estimated from the costs of single calls"

/* The detail of BY_PATH is 0, or with the scope's `splits_paths` 1 + that of BY_WORKER. */
#define PATH_OF_ANY_WORKER 0U

struct frame {
    uint32_t function; /* an inlined one has the object of the code that it is in */
    bool is_inlined;
    /* Where it was called, in the nearest frame below it that is code. The line may be 0. */
    uint32_t call_file; /* a name */
    uint32_t call_line;
    uint32_t source; /* the name of the file that the self costs of its paths are in */
};

struct path {
    uint32_t parent; /* a lower number, or PATH_NONE */
    uint32_t frame;
};

/* These two return a number, new or old. Frames count from 0, and paths from 1. */
uint32_t frame_add(struct profile *profile, struct frame frame);
uint32_t path_add(struct profile *profile, struct path path);
/* The parent must have a lower number. From then on, several numbers may be for the same path. */
void path_replace(struct profile *profile, uint32_t number, struct path path);

struct frame frame_at(const struct profile *profile, uint32_t number);
struct path path_at(const struct profile *profile, uint32_t number);

/* Whether BY_PATH has all the cost, as the tool recorded it. Other profilers and older runs don't.
 */
bool paths_are_recorded(const struct profile *profile);

#endif
