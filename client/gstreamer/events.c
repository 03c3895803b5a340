/* SPDX-License-Identifier: MIT */
#include "client/gstreamer/events.h"

#include <algprof.h>
#include <stdatomic.h>
#include <string.h>

struct event *event_begin(void)
{
    static atomic_uint_least64_t last_id;
    struct event *event = g_atomic_rc_box_new(struct event);

    event->id = ++last_id;
    algprof_incident_event("BeginEvent", event->id);
    return event;
}

struct event *event_ref(struct event *event)
{
    return g_atomic_rc_box_acquire(event);
}

static void end(gpointer event)
{
    algprof_incident_event("EndEvent", ((struct event *)event)->id);
}

void event_unref(struct event *event)
{
    g_atomic_rc_box_release_full(event, end);
}

/* queue, queue2 and multiqueue have no class or flag in common. */
static gboolean is_queue(GstElement *element)
{
    return element && strstr(G_OBJECT_TYPE_NAME(element), "Queue");
}

/* After a tee, one buffer waits in several queues. */
static GQuark label_of(GstElement *queue)
{
    char label[32];

    g_snprintf(label, sizeof label, "algprof-%p", (void *)queue);
    return g_quark_from_string(label);
}

void event_enqueue(struct event *event, GstElement *element, GstMiniObject *data)
{
    if (is_queue(element))
        gst_mini_object_set_qdata(data, label_of(element), event_ref(event),
                                  (GDestroyNotify)event_unref);
}

struct event *event_dequeue(GstElement *element, GstMiniObject *data)
{
    return is_queue(element) ? gst_mini_object_steal_qdata(data, label_of(element)) : NULL;
}
