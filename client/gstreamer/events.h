/* SPDX-License-Identifier: MIT */
/*
 * An event is all that one source buffer causes. It ends when its last reference goes: each thread
 * that works on it holds one, and so does each queue in which one of its buffers waits.
 */
#ifndef ALGPROF_CLIENT_GSTREAMER_EVENTS_H
#define ALGPROF_CLIENT_GSTREAMER_EVENTS_H

#include <gst/gst.h>

struct event {
    guint64 id;
};

struct event *event_begin(void);
struct event *event_ref(struct event *event);
void event_unref(struct event *event);

/* If `element` is a queue, the event lasts until `data` has left it, or is freed or used again. */
void event_enqueue(struct event *event, GstElement *element, GstMiniObject *data);
/* The queue's reference to the event of what leaves it; NULL if it has none. */
struct event *event_dequeue(GstElement *element, GstMiniObject *data);

#endif
