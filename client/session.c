/* SPDX-License-Identifier: MIT */
#include "client/session.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/backends/profiler.h"
#include "client/settings/overrides.h"
#include "client/support/lock.h"

atomic_int algprof_route = ALGPROF_ROUTE_SESSION;

/* Found once, before the lock is first taken. It stays NULL outside a profiler. */
static const struct algprof_profiler *_Atomic profiler;

/* Under the lock. */
static struct {
    bool warned_of_override;
    bool has_chosen;                     /* where the settings come from */
    struct algprof_selection *selection; /* in force; NULL to collect nothing */
} session;

static _Thread_local bool locked_for_fork;

static void set_route(enum algprof_route route)
{
    atomic_store_explicit(&algprof_route, route, memory_order_release);
}

static bool enter(void)
{
    if (!algprof_lock())
        return false;
    if (profiler->pause)
        profiler->pause();
    return true;
}

static void leave(void)
{
    if (profiler->resume)
        profiler->resume();
    algprof_unlock();
}

/* The lock is held across a fork, so that the child gets whole state and can release it. */
static void before_fork(void)
{
    algprof_tool_pause();
    locked_for_fork = enter();
    if (locked_for_fork && profiler->forking)
        profiler->forking();
    algprof_tool_resume();
}

static void after_fork(bool in_child)
{
    algprof_tool_pause();
    if (locked_for_fork && in_child && profiler->forked)
        profiler->forked();
    if (locked_for_fork)
        leave();
    algprof_tool_resume();
}

static void after_fork_in_parent(void)
{
    after_fork(false);
}

static void after_fork_in_child(void)
{
    after_fork(true);
}

static void use_profiler(const struct algprof_profiler *found)
{
    profiler = found;
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static void find_profiler(void)
{
    if (algprof_tool.is_running())
        use_profiler(&algprof_tool);
    else if (algprof_callgrind.is_running())
        use_profiler(&algprof_callgrind);
}

/* At load, since the job may change its environment, and its time runs from here. The tool learns
 * from the question that the job will report its events. */
__attribute__((constructor(101))) static void find_sidecar(void)
{
    if (!algprof_tool.is_running() && !RUNNING_ON_VALGRIND && algprof_native.is_running())
        use_profiler(&algprof_native);
}

/* False outside a profiler. */
static bool start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (!profiler && RUNNING_ON_VALGRIND) {
        int error_number = errno;
        /* A handler that made a call now would wait for its own thread. */
        sigset_t signal_mask = algprof_block_signals();
        pthread_once(&once, find_profiler);
        pthread_sigmask(SIG_SETMASK, &signal_mask, NULL);
        errno = error_number;
    }
    if (!profiler)
        set_route(ALGPROF_ROUTE_NOWHERE);
    return profiler != NULL;
}

/* After the job's own destructors, which may still make calls. */
__attribute__((destructor(101))) static void finish(void)
{
    if (profiler && profiler->finish && enter()) {
        profiler->finish();
        leave();
    }
}

static int fail(struct algprof_settings_error *error, int status)
{
    const char *cause = "the profiler refused the settings";

    if (status == -EBUSY)
        cause = "the settings cannot change while a window is open";
    else if (status == -ENOMEM)
        cause = "out of memory";
    snprintf(error->message, sizeof error->message, "%s", cause);
    return status;
}

static bool profiler_has(enum algprof_request_text which, const char *expected)
{
    char *text = NULL;
    size_t size = 0;
    bool has =
        profiler->get_text(which, &text, &size) == 0 && (!expected || !strcmp(text, expected));

    free(text);
    return has;
}

/* Asks the profiler first, since another copy of the library may have changed the settings. */
static bool is_in_force(const char *text)
{
    if (profiler_has(ALGPROF_REQUEST_TEXT_SETTINGS, NULL))
        return profiler_has(ALGPROF_REQUEST_TEXT_SETTINGS, text);
    return session.selection && !strcmp(session.selection->text, text);
}

static void warn_of_late_sections(const struct algprof_settings *settings)
{
    if (algprof_settings_have_hooks(settings))
        profiler->warn("[hooks] is ignored: it must be known before the job starts, so give the "
                       "settings to 'algprof run -c'");
    if (profiler == &algprof_native && algprof_settings_have_native(settings))
        profiler->warn("the job's own [native] is ignored: it must be known before the job starts, "
                       "so give the settings to 'algprof run -c'");
}

static int put_in_force(const struct algprof_settings *settings,
                        struct algprof_settings_error *error)
{
    struct algprof_selection *selection = algprof_selection_new(settings);
    int status = selection ? 0 : -ENOMEM;

    /* The same settings again must not disturb a window that is open. */
    if (status == 0 && !is_in_force(selection->text))
        status = profiler->set_rules(selection);
    if (status != 0) {
        algprof_selection_free(selection);
        return fail(error, status);
    }
    algprof_selection_free(session.selection);
    session.selection = selection;
    return 0;
}

/* -ENOENT, with no message, if the profiler has no such text. */
static int read_profiler_text(struct algprof_settings *settings, enum algprof_request_text which,
                              struct algprof_settings_error *error)
{
    char *text = NULL;
    char *path = NULL;
    size_t size = 0;
    int status = profiler->get_text(which, &text, &size);

    if (status == 0) {
        profiler->get_text(ALGPROF_REQUEST_TEXT_CONFIG_PATH, &path, &(size_t){0});
        status = algprof_settings_read(settings, path ? path : "--config", text, size, error);
    } else if (status != -ENOENT) {
        fail(error, status);
    }
    free(path);
    free(text);
    return status;
}

static void warn_of_failure(const struct algprof_settings_error *error)
{
    char message[sizeof error->message + 64];

    snprintf(message, sizeof message, "%s; %s", error->message,
             session.selection ? "the earlier settings stay in force" : "nothing is collected");
    profiler->warn(message);
}

static void pass_on_warnings(struct algprof_settings_error *error)
{
    char *rest = NULL;

    for (char *line = strtok_r(error->message, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest))
        profiler->warn(line);
    error->message[0] = '\0';
}

static enum algprof_route shortest_route(void)
{
    if (profiler == &algprof_native)
        return ALGPROF_ROUTE_RECORDER;
    return profiler == &algprof_tool ? ALGPROF_ROUTE_TOOL : ALGPROF_ROUTE_SESSION;
}

static void finish_choosing(void)
{
    session.has_chosen = true;
    set_route(session.selection ? shortest_route() : ALGPROF_ROUTE_NOWHERE);
}

/* Takes the settings of another copy of the library, or else of --config, or of ALGPROF_CONFIG. */
static void choose_settings(void)
{
    struct algprof_settings settings;
    struct algprof_settings_error error;

    algprof_settings_init(&settings);
    int status = read_profiler_text(&settings, ALGPROF_REQUEST_TEXT_SETTINGS, &error);
    if (status == -ENOENT)
        status = read_profiler_text(&settings, ALGPROF_REQUEST_TEXT_CONFIG, &error);
    if (status == -ENOENT) {
        const char *path = secure_getenv("ALGPROF_CONFIG");
        status = path && *path ? algprof_settings_read_file(&settings, path, &error) : 0;
    }
    if (status == 0)
        status = put_in_force(&settings, &error);
    if (status == 0)
        warn_of_late_sections(&settings);
    else
        warn_of_failure(&error);
    algprof_settings_release(&settings);
    finish_choosing();
}

static void send_matches(const char *component)
{
    if (!is_in_force(session.selection->text))
        choose_settings();
    profiler->set_matches(component,
                          algprof_selection_match(session.selection, component, profiler->warn),
                          algprof_rules_matches_size(session.selection->rules));
}

static bool profiler_is_configured(void)
{
    return profiler->is_configured && profiler->is_configured();
}

void algprof_session_call(const struct algprof_call *call)
{
    if (!start() || !enter())
        return;
    if (profiler_is_configured()) {
        set_route(shortest_route());
        profiler->call(call);
    } else {
        if (!session.has_chosen)
            choose_settings();
        if (session.selection && !profiler->call(call)) {
            send_matches(call->component);
            profiler->call(call);
        }
    }
    leave();
}

/* Learns the settings that the profiler has put in force by itself. */
static void copy_profiler_settings(void)
{
    struct algprof_settings settings;
    struct algprof_settings_error error;

    algprof_settings_init(&settings);
    if (read_profiler_text(&settings, ALGPROF_REQUEST_TEXT_CONFIG, &error) == 0)
        session.selection = algprof_selection_new(&settings);
    algprof_settings_release(&settings);
}

static const char *named_incident(const struct algprof_rules *rules, size_t index)
{
    for (size_t i = 0; i < rules->selector_count; i++)
        if (!rules->selectors[i].is_pattern && index-- == 0)
            return rules->selectors[i].component;
    return NULL;
}

const char *algprof_session_named_incident(size_t index)
{
    if (!start() || !enter())
        return NULL;
    if (!session.selection && profiler_is_configured())
        copy_profiler_settings();
    else if (!session.selection && !session.has_chosen)
        choose_settings();

    const char *name = session.selection ? named_incident(session.selection->rules, index) : NULL;
    leave();
    return name;
}

static void warn_of_override(const char *message)
{
    if (!session.warned_of_override)
        profiler->warn(message);
    session.warned_of_override = true;
}

/* The run's settings are in force already, and stay so if this fails. */
static int configure_with_overrides(struct algprof_settings *settings, char *given,
                                    struct algprof_settings_error *error)
{
    struct algprof_settings_error unused;

    warn_of_late_sections(settings);
    int status = algprof_overrides_apply(settings, given, &unused);
    if (settings->assigned & settings->overridden)
        warn_of_override("some of the job's own settings are overridden by -s; the rest apply");
    return status != 0 ? fail(error, status) : put_in_force(settings, error);
}

static int configure(struct algprof_settings *settings, int status,
                     struct algprof_settings_error *error)
{
    char *given = NULL;

    if (profiler->get_text(ALGPROF_REQUEST_TEXT_CONFIG, &given, &(size_t){0}) == 0) {
        if (status == 0 && algprof_overrides_are_in(given))
            status = configure_with_overrides(settings, given, error);
        else
            warn_of_override(
                "the job's own settings (algprof_init_file or algprof_init_string) are "
                "ignored: they are overridden by those of 'algprof run' or --config");
        free(given);
        return status;
    }
    if (status == 0)
        status = put_in_force(settings, error);
    if (status == 0)
        warn_of_late_sections(settings);
    if (!session.selection && profiler_has(ALGPROF_REQUEST_TEXT_SETTINGS, NULL))
        choose_settings();
    if (status != 0)
        warn_of_failure(error);
    else
        pass_on_warnings(error);
    finish_choosing();
    return status;
}

int algprof_session_configure(struct algprof_settings *settings, int status,
                              struct algprof_settings_error *error)
{
    if (!start())
        return status;
    if (!enter())
        return fail(error, -EBUSY);
    status = configure(settings, status, error);
    leave();
    return status;
}
