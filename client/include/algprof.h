/* SPDX-License-Identifier: MIT */
/*
 * Tells algprof what a framework is doing, so that it can profile only the parts that its user
 * named. See algprof(3). Compile and link with `pkg-config --cflags --libs algprof`.
 *
 * Every function may be called from any thread. Strings are copied, a call with a NULL string is
 * ignored, and errno is kept. Outside a profiler the hook and incident calls return at once.
 */
#ifndef ALGPROF_H
#define ALGPROF_H

#include <stddef.h>
#include <stdint.h>

/* Binding on first call would run the dynamic linker, perhaps inside a window. */
#if defined(__has_attribute)
#if __has_attribute(noplt)
#define ALGPROF_API __attribute__((noplt))
#endif
#endif
#ifndef ALGPROF_API
#define ALGPROF_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Bracket one hook of a component, on the thread that runs it. The hook's case is ignored. */
ALGPROF_API void algprof_before(const char *component, const char *hook);
ALGPROF_API void algprof_after(const char *component, const char *hook);

/*
 * An incident has no length. To have its listeners inside an interval, bracket them with the hook
 * "incident" instead. The incidents "BeginEvent" and "EndEvent" delimit events.
 */
ALGPROF_API void algprof_incident(const char *name);

/*
 * The same for concurrent events: the framework's own id says which event the call belongs to. If
 * the ids count the events, the incident "FirstEventId" with the first has them numbered so.
 */
ALGPROF_API void algprof_before_event(const char *component, const char *hook, uint64_t id);
ALGPROF_API void algprof_after_event(const char *component, const char *hook, uint64_t id);
ALGPROF_API void algprof_incident_event(const char *name, uint64_t id);

/*
 * Optional: give the settings, as a file or as its text. They are checked outside a profiler too.
 * Those of `algprof run` or --config override them, with a warning. -s alone overrides one key.
 *
 * Returns 0, or a negative errno: -EINVAL for bad settings, -EBUSY while a window is open, or that
 * of reading the file. After a failure any earlier settings stay; without any, nothing is
 * collected.
 */
ALGPROF_API int algprof_init_file(const char *path);
ALGPROF_API int algprof_init_string(const char *ini);

/* Why this thread's last algprof_init_*() failed, or "". Valid until its next such call. */
ALGPROF_API const char *algprof_error(void);

/*
 * For a framework whose incidents must be subscribed to by name: those that the settings in force
 * name, counted from 0, perhaps with repeats. NULL after the last, and outside a profiler. Valid
 * until the next algprof_init_*().
 */
ALGPROF_API const char *algprof_named_incident(size_t index);

#ifdef __cplusplus
}
#endif

#endif
