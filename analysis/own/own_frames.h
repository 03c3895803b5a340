/* SPDX-License-Identifier: MIT */
/* Finds the innermost frame of each call path that is the user's own code. */
#ifndef ALGPROF_ANALYSIS_OWN_OWN_FRAMES_H
#define ALGPROF_ANALYSIS_OWN_OWN_FRAMES_H

#include "analysis/own/own_code.h"
#include "analysis/own/own_line.h"
#include "dumps/model/paths.h"
#include "dumps/model/sites.h"

/* Of the last frame of a path. */
struct own_frame {
    uint32_t code; /* this path, or for a component's node that of the function which opened it */
    uint32_t function;    /* as in struct own_line */
    uint32_t call;        /* the longest part of this path that an own line called, or PATH_NONE */
    bool call_is_outside; /* that line is further out than the function that opened a component */
    bool is_in_own_function;
    bool is_promoted; /* it is own code inlined into a library's function, so it counts as real */
};

struct own_frames {
    const struct profile *profile;
    struct own_code code;
    uint32_t *homes;         /* by real function: a file of its, if it is own; else NOT_FOUND */
    struct own_frame *items; /* by path; NULL if the profile has no paths */
};

/* Where the self cost of a path belongs. */
struct own_place {
    uint32_t path; /* that ends in the own frame, or PATH_NONE if there is none */
    struct own_line line;
    bool is_in_place; /* the cost is on own lines already, so `line.line` says nothing */
    bool is_outside;
};

/* `directory` is as in own_code.h. */
void own_frames_build(struct own_frames *frames, const struct profile *profile,
                      const char *directory);
void own_frames_release(struct own_frames *frames);

struct own_place own_frames_place(struct own_frames *frames, uint32_t path);
/* The own line that called the last frame of a path, which must be its own `call`. */
struct own_place own_frames_caller(struct own_frames *frames, uint32_t path);

struct promotion {
    uint32_t function;
    uint32_t inlining; /* that was promoted, or INLINING_NONE if the function is the real one */
};

/* Which function has a site of this real function, once own inlined code is promoted. */
struct promotion own_frames_promote(struct own_frames *frames, uint32_t function, struct site site);

#endif
