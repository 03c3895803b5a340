/* SPDX-License-Identifier: MIT */
/* The public functions. What they run before the tool is paused is in the user's profile. */
#pragma GCC visibility push(default)
#include <algprof.h>
#pragma GCC visibility pop

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "client/backends/profiler.h"
#include "client/native/calls.h"
#include "client/session.h"

/* A page that has a request with no shortcut may have to be translated, so hooks get their own. */
__asm__(".pushsection .text, 1; .balign 4096; .popsection");
#define HAS_PLAIN_REQUESTS __attribute__((noinline, section(".text.requests")))

static _Thread_local struct algprof_settings_error last_error;
__attribute__((used, visibility("hidden"))) void *algprof_way_in;

static int route(void)
{
    return atomic_load_explicit(&algprof_route, memory_order_acquire);
}

/* `kind` is an enum algprof_request_call. False if the component's matches are needed first. */
static inline bool call_tool(const char *component, const char *hook, uint64_t id,
                             unsigned long kind)
{
    volatile uint64_t arguments[6];
    volatile uint64_t reply;

    arguments[0] = ALGPROF_REQUEST_CALL;
    arguments[1] = kind;
    arguments[2] = (uintptr_t)component;
    arguments[3] = (uintptr_t)hook;
    arguments[4] = id;
    arguments[5] = ALGPROF_SHORTCUT_SIZE;
    __asm__ volatile(__SPECIAL_INSTRUCTION_PREAMBLE "xchgq %%rbx, %%rbx; " ALGPROF_SHORTCUT
                     : "=d"(reply)
                     : "a"(arguments), "0"(ALGPROF_REPLY_DONE)
                     : "cc", "memory");
    return reply != ALGPROF_REPLY_NEEDS_MATCHES;
}

HAS_PLAIN_REQUESTS static void call_library(const char *component, const char *hook, uint64_t id,
                                            unsigned long kind)
{
    static const enum algprof_call_kind kinds[] = {
        [ALGPROF_REQUEST_CALL_BEFORE] = ALGPROF_CALL_BEFORE,
        [ALGPROF_REQUEST_CALL_AFTER] = ALGPROF_CALL_AFTER,
        [ALGPROF_REQUEST_CALL_INCIDENT] = ALGPROF_CALL_INCIDENT,
    };

    algprof_tool_pause();
    const struct algprof_call call = {
        .kind = kinds[kind & ~(unsigned long)ALGPROF_REQUEST_CALL_HAS_ID],
        .component = component,
        .hook = hook,
        .has_id = kind & ALGPROF_REQUEST_CALL_HAS_ID,
        .id = id,
    };
    if (route() == ALGPROF_ROUTE_RECORDER)
        algprof_record_call(&call);
    else
        algprof_session_call(&call);
    algprof_tool_resume();
}

/* Not inline, so that a call outside a profiler sets up no stack frame. */
__attribute__((noinline)) static void forward(const char *component, const char *hook, uint64_t id,
                                              unsigned long kind)
{
    if (component && hook &&
        (route() != ALGPROF_ROUTE_TOOL || !call_tool(component, hook, id, kind)))
        call_library(component, hook, id, kind);
}

static inline void report(const char *component, const char *hook, uint64_t id, unsigned long kind)
{
    if (route() != ALGPROF_ROUTE_NOWHERE)
        forward(component, hook, id, kind);
}

void algprof_before(const char *component, const char *hook)
{
    report(component, hook, 0, ALGPROF_REQUEST_CALL_BEFORE);
}

void algprof_after(const char *component, const char *hook)
{
    report(component, hook, 0, ALGPROF_REQUEST_CALL_AFTER);
}

void algprof_incident(const char *name)
{
    report(name, ALGPROF_INCIDENT_HOOK, 0, ALGPROF_REQUEST_CALL_INCIDENT);
}

void algprof_before_event(const char *component, const char *hook, uint64_t id)
{
    report(component, hook, id, ALGPROF_REQUEST_CALL_BEFORE + ALGPROF_REQUEST_CALL_HAS_ID);
}

void algprof_after_event(const char *component, const char *hook, uint64_t id)
{
    report(component, hook, id, ALGPROF_REQUEST_CALL_AFTER + ALGPROF_REQUEST_CALL_HAS_ID);
}

void algprof_incident_event(const char *name, uint64_t id)
{
    report(name, ALGPROF_INCIDENT_HOOK, id,
           ALGPROF_REQUEST_CALL_INCIDENT + ALGPROF_REQUEST_CALL_HAS_ID);
}

static int read_string(struct algprof_settings *settings, const char *ini,
                       struct algprof_settings_error *error)
{
    return algprof_settings_read(settings, "<string>", ini, strlen(ini), error);
}

HAS_PLAIN_REQUESTS static int initialize(int (*read)(struct algprof_settings *, const char *,
                                                     struct algprof_settings_error *),
                                         const char *argument)
{
    algprof_tool_pause();
    int error_number = errno;
    int status = -EINVAL;

    if (argument) {
        struct algprof_settings settings;
        last_error.message[0] = '\0';
        algprof_settings_init(&settings);
        status = read(&settings, argument, &last_error);
        status = algprof_session_configure(&settings, status, &last_error);
        algprof_settings_release(&settings);
    } else {
        snprintf(last_error.message, sizeof last_error.message, "the argument is NULL");
    }
    errno = error_number;
    algprof_tool_resume();
    return status;
}

int algprof_init_file(const char *path)
{
    return initialize(algprof_settings_read_file, path);
}

int algprof_init_string(const char *ini)
{
    return initialize(read_string, ini);
}

const char *algprof_error(void)
{
    return last_error.message;
}

HAS_PLAIN_REQUESTS const char *algprof_named_incident(size_t index)
{
    algprof_tool_pause();
    const char *name = algprof_session_named_incident(index);
    algprof_tool_resume();
    return name;
}
