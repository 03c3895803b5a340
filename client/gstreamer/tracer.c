/* SPDX-License-Identifier: MIT */
/* The tracer of GST_TRACERS=algprof, which reports a pipeline's elements as components. */
#include <algprof.h>
#include <gst/gst.h>

#include "client/gstreamer/events.h"

/* A push or pull that is under way. They nest, since an element pushes while it is pushed to. */
struct transfer {
    struct transfer *outer;
    GstElement *element; /* at the far end; NULL if that is the inside of a ghost pad, or nothing */
    struct event *event;
};

static _Thread_local struct transfer *innermost;

static const char *name_of(GstElement *element)
{
    return element ? GST_OBJECT_NAME(element) : NULL;
}

static GstElement *element_across(GstPad *pad)
{
    GstPad *peer = gst_pad_get_peer(pad);
    GstElement *element = peer ? gst_pad_get_parent_element(peer) : NULL;

    gst_clear_object(&peer);
    return element;
}

/* `data` is NULL in a pull. */
static struct event *event_of(GstPad *pad, GstMiniObject *data)
{
    if (innermost)
        return event_ref(innermost->event);

    GstElement *element = gst_pad_get_parent_element(pad);
    struct event *event = data ? event_dequeue(element, data) : NULL;
    gst_clear_object(&element);
    return event ? event : event_begin();
}

static void begin_transfer(GstPad *pad, GstMiniObject *data)
{
    struct transfer *transfer = g_new(struct transfer, 1);

    *transfer = (struct transfer){innermost, element_across(pad), event_of(pad, data)};
    innermost = transfer;
    if (data)
        event_enqueue(transfer->event, transfer->element, data);
    algprof_before_event(name_of(transfer->element), "execute", transfer->event->id);
}

static void end_transfer(void)
{
    struct transfer *transfer = innermost;

    if (!transfer)
        return;
    algprof_after_event(name_of(transfer->element), "execute", transfer->event->id);
    innermost = transfer->outer;
    event_unref(transfer->event);
    gst_clear_object(&transfer->element);
    g_free(transfer);
}

/* NULL, which the library ignores, if the state stays the same. */
static const char *hook_of(GstStateChange change)
{
    GstState from = GST_STATE_TRANSITION_CURRENT(change);
    GstState to = GST_STATE_TRANSITION_NEXT(change);

    if (from == to)
        return NULL;
    return from < to ? "start" : "stop";
}

/* What GStreamer gives every hook first. */
#define TRACER_AND_TIME G_GNUC_UNUSED GObject *tracer, G_GNUC_UNUSED GstClockTime time

static void before_push(TRACER_AND_TIME, GstPad *pad, GstMiniObject *buffer_or_list)
{
    begin_transfer(pad, buffer_or_list);
}

static void before_pull(TRACER_AND_TIME, GstPad *pad, G_GNUC_UNUSED guint64 offset,
                        G_GNUC_UNUSED guint size)
{
    begin_transfer(pad, NULL);
}

static void after_push(TRACER_AND_TIME, G_GNUC_UNUSED GstPad *pad,
                       G_GNUC_UNUSED GstFlowReturn result)
{
    end_transfer();
}

static void after_pull(TRACER_AND_TIME, G_GNUC_UNUSED GstPad *pad, G_GNUC_UNUSED GstBuffer *buffer,
                       G_GNUC_UNUSED GstFlowReturn result)
{
    end_transfer();
}

static void before_state_change(TRACER_AND_TIME, GstElement *element, GstStateChange change)
{
    algprof_before(name_of(element), hook_of(change));
}

static void after_state_change(TRACER_AND_TIME, GstElement *element, GstStateChange change,
                               G_GNUC_UNUSED GstStateChangeReturn result)
{
    algprof_after(name_of(element), hook_of(change));
}

static void register_hooks(GTypeInstance *instance, G_GNUC_UNUSED gpointer class)
{
    static const struct {
        const char *name;
        GCallback function;
    } hooks[] = {
        {"pad-push-pre", G_CALLBACK(before_push)},
        {"pad-push-post", G_CALLBACK(after_push)},
        {"pad-push-list-pre", G_CALLBACK(before_push)},
        {"pad-push-list-post", G_CALLBACK(after_push)},
        {"pad-pull-range-pre", G_CALLBACK(before_pull)},
        {"pad-pull-range-post", G_CALLBACK(after_pull)},
        {"element-change-state-pre", G_CALLBACK(before_state_change)},
        {"element-change-state-post", G_CALLBACK(after_state_change)},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++)
        gst_tracing_register_hook((GstTracer *)instance, hooks[i].name, hooks[i].function);
}

static gboolean load(GstPlugin *plugin)
{
    GType type =
        g_type_register_static_simple(GST_TYPE_TRACER, "AlgprofTracer", sizeof(GstTracerClass),
                                      NULL, sizeof(GstTracer), register_hooks, 0);

    return gst_tracer_register(plugin, "algprof", type);
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, algprof,
                  "Reports elements and buffers to the algprof profiler", load, PACKAGE_VERSION,
                  "MIT/X11", PACKAGE_NAME, "Unknown package origin")
