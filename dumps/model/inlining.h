/* SPDX-License-Identifier: MIT */
/* A profile's inlined calls: those that a compiler replaced by the function's body. */
#ifndef ALGPROF_DUMPS_MODEL_INLINING_H
#define ALGPROF_DUMPS_MODEL_INLINING_H

#include "dumps/model/profile.h"

#define INLINING_NONE 0U

struct inlining {
    uint32_t parent;   /* the inlined call that it is written in, or INLINING_NONE */
    uint32_t function; /* a name */
    uint32_t file;     /* a name: where the call is written */
    uint32_t line;
};

/* Its number, new or old; NOT_FOUND if it lies deeper than FORMAT_MAX_INLINE_DEPTH. */
uint32_t inlining_add(struct profile *profile, struct inlining inlining);
struct inlining inlining_at(const struct profile *profile, uint32_t number);
/* It keeps its number, but inlining_add() no longer finds it. */
void inlining_rename(struct profile *profile, uint32_t number, uint32_t function);
/* Adds to BY_INLINE: self cost for the key's inlining, and inclusive cost for all around it too. */
void inlining_charge(struct profile *profile, struct key key, const cost_t *costs);

#endif
