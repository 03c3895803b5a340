/* SPDX-License-Identifier: MIT */
/*
 * The library's back ends: one for each profiler that it can control. Outside a profiler there is
 * none. All functions but `is_running` are called with the library's lock held.
 */
#ifndef ALGPROF_CLIENT_BACKENDS_PROFILER_H
#define ALGPROF_CLIENT_BACKENDS_PROFILER_H

#include <algprof/requests.h>

#include "client/settings/selection.h"
#include "intervals/controller.h"

struct algprof_profiler {
    bool (*is_running)(void);
    /*
     * Copies one of the profiler's texts into memory that the caller frees. 0, -ENOENT if it has
     * none, or -ENOMEM.
     */
    int (*get_text)(enum algprof_request_text which, char **text, size_t *size);
    /* 0, -EBUSY while a window is open, or another negative errno. */
    int (*set_rules)(const struct algprof_selection *selection);
    /* False if the component's matches are needed first. */
    bool (*call)(const struct algprof_call *call);
    void (*set_matches)(const char *component, const uint8_t *matches, size_t size);
    void (*warn)(const char *message);

    /* These may be NULL. */
    bool (*is_configured)(void); /* if so, it needs no rules or matches from the library */
    void (*pause)(void);         /* with `resume`, brackets work that is not to be counted */
    void (*resume)(void);
    void (*forking)(void);
    void (*forked)(void); /* in the child */
    void (*finish)(void); /* at exit, or when the library is unloaded */
};

/* The controller runs in the tool, and the library forwards to it. */
extern const struct algprof_profiler algprof_tool;
/* The controller runs in the library, and starts and stops callgrind. */
extern const struct algprof_profiler algprof_callgrind;
/* The controller runs in the sidecar of `algprof run --native`, and the library records for it. */
extern const struct algprof_profiler algprof_native;

/* These two are inline, since their instructions are counted. Other tools ignore them. */

static inline void algprof_tool_pause(void)
{
    VALGRIND_DO_CLIENT_REQUEST_STMT(ALGPROF_REQUEST_PAUSE, 0, 0, 0, 0, 0);
}

static inline void algprof_tool_resume(void)
{
    VALGRIND_DO_CLIENT_REQUEST_STMT(ALGPROF_REQUEST_RESUME, 0, 0, 0, 0, 0);
}

#endif
