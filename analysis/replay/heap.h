/* SPDX-License-Identifier: MIT */
/* Alarms, of which the first item is the earliest. All zero is empty; its user frees the items. */
#ifndef ALGPROF_ANALYSIS_REPLAY_HEAP_H
#define ALGPROF_ANALYSIS_REPLAY_HEAP_H

#include <stddef.h>
#include <stdint.h>

struct alarm {
    double time;
    uint32_t subject;
    uint32_t detail;
};

struct heap {
    struct alarm *items;
    size_t count;
    size_t capacity;
};

void heap_push(struct heap *heap, struct alarm alarm);
/* The heap is not empty. */
struct alarm heap_pop(struct heap *heap);

#endif
