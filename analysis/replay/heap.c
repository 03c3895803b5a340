/* SPDX-License-Identifier: MIT */
#include "analysis/replay/heap.h"

#include "base/memory.h"

void heap_push(struct heap *heap, struct alarm alarm)
{
    if (heap->count == heap->capacity) {
        heap->capacity = 2 * heap->capacity + 1;
        heap->items = memory_resize(heap->items, heap->capacity, sizeof alarm);
    }
    size_t at = heap->count++;
    for (; at > 0 && alarm.time < heap->items[(at - 1) / 2].time; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = alarm;
}

struct alarm heap_pop(struct heap *heap)
{
    struct alarm *items = heap->items;
    struct alarm first = items[0];
    struct alarm last = items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
        if (child + 1 < heap->count && items[child + 1].time < items[child].time)
            child++;
        if (last.time <= items[child].time)
            break;
        items[at] = items[child];
        at = child;
    }
    items[at] = last;
    return first;
}
