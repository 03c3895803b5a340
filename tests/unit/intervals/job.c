/* SPDX-License-Identifier: MIT */
#include "tests/unit/intervals/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tests/unit/suite.h"

#define LOG(log, ...) snprintf((log) + strlen(log), JOB_LOG_SIZE - strlen(log), __VA_ARGS__)

struct job job;
struct job_memory job_memory;

static void *allocate(size_t size)
{
    if (++job_memory.allocations == job_memory.fail_at)
        return NULL;
    job_memory.live++;
    return calloc(1, size);
}

static void release(void *memory)
{
    job_memory.live--;
    free(memory);
}

const struct algprof_allocator job_allocator = {allocate, release};

static void on_enter(void *data, void *thread, struct algprof_point *point)
{
    LOG((char *)data, "enter %s.%s on %d;", point->component, point->hook, (int)(intptr_t)thread);
}

static void on_leave(void *data, void *thread, struct algprof_point *point)
{
    LOG((char *)data, "leave %s.%s on %d;", point->component, point->hook, (int)(intptr_t)thread);
}

static void on_event_begin(void *data, struct algprof_event *event)
{
    LOG((char *)data, "begin %" PRIu64 ";", event->number);
}

static void on_event_end(void *data, struct algprof_event *event)
{
    LOG((char *)data, "end %" PRIu64 "%s;", event->number, event->overlapped ? " overlapped" : "");
}

static void on_interval_open(void *data, size_t interval)
{
    LOG((char *)data, "open %zu;", interval);
}

static void on_dump(void *data, const char *causes, struct algprof_event *event)
{
    LOG((char *)data, "dump %" PRIu64 ";", event ? event->number : 0);
    LOG(job.dumps, "%s;", causes);
}

static void log_warning(const char *message)
{
    LOG(job.warnings, "%s;", message);
    job.warning_count++;
}

static void on_warning(void *data, const char *message)
{
    (void)data;
    log_warning(message);
}

bool job_configure(const char *ini)
{
    struct algprof_settings settings;
    struct algprof_settings_error error = {""};

    algprof_settings_init(&settings);
    algprof_settings_read(&settings, "job.ini", ini, strlen(ini), &error);
    ASSERT_TEXT(error.message, "");
    struct algprof_selection *selection = algprof_selection_new(&settings);
    algprof_settings_release(&settings);
    REQUIRE(selection);

    struct algprof_rules *rules = algprof_rules_unpack(&job_allocator, selection->rules->packed,
                                                       selection->rules->packed_size);
    if (!rules || !algprof_controller_set_rules(job.controller, rules)) {
        algprof_rules_free(&job_allocator, rules);
        algprof_selection_free(selection);
        return false;
    }
    algprof_selection_free(job.selection);
    job.selection = selection;
    return true;
}

void job_clear_logs(void)
{
    job.actions[0] = job.dumps[0] = job.warnings[0] = '\0';
    job.warning_count = 0;
}

void job_end(void)
{
    algprof_controller_free(job.controller);
    algprof_selection_free(job.selection);
    job.controller = NULL;
    job.selection = NULL;
    ASSERT_NUMBER(job_memory.live, 0);
    job_memory = (struct job_memory){0};
}

void job_start(const char *ini)
{
    const struct algprof_backend backend = {
        job.actions,  on_enter,         on_leave, on_event_begin,
        on_event_end, on_interval_open, on_dump,  on_warning,
    };

    job_end();
    job_clear_logs();
    job.controller = algprof_controller_new(&job_allocator, &backend);
    REQUIRE(job.controller);
    for (intptr_t i = 1; i <= JOB_THREADS; i++)
        job.threads[i] = algprof_thread_new(job.controller, (void *)i);
    REQUIRE(job_configure(ini));
}

enum algprof_outcome job_call(int thread, const struct algprof_call *call)
{
    enum algprof_outcome outcome =
        algprof_controller_call(job.controller, job.threads[thread], call);

    if (outcome != ALGPROF_NEEDS_MATCHES)
        return outcome;
    if (!algprof_controller_set_matches(
            job.controller, call->component,
            algprof_selection_match(job.selection, call->component, log_warning)))
        return ALGPROF_NO_MEMORY;
    return algprof_controller_call(job.controller, job.threads[thread], call);
}

static void play_call(char *word)
{
    int thread = *word >= '1' && *word <= '9' ? *word++ - '0' : 1;
    struct algprof_call call = {.kind = ALGPROF_CALL_INCIDENT, .component = word + 1};
    char *id = strchr(word, '@');

    if (id) {
        *id = '\0';
        call.has_id = true;
        call.id = strtoull(id + 1, NULL, 0);
    }
    if (*word != '!') {
        char *dot = strrchr(word, '.');
        *dot = '\0';
        call.hook = dot + 1;
        call.kind = *word == '+' ? ALGPROF_CALL_BEFORE : ALGPROF_CALL_AFTER;
    }
    /* A call that is lost changes nothing, so it can be made again. */
    enum algprof_outcome outcome = job_call(thread, &call);
    if (outcome == ALGPROF_NO_MEMORY && job_memory.fail_at)
        outcome = job_call(thread, &call);
    ASSERT_NUMBER(outcome, ALGPROF_DONE);
}

const char *job_play(const char *script)
{
    static char counted[JOB_LOG_SIZE];
    char words[JOB_LOG_SIZE];

    counted[0] = '\0';
    snprintf(words, sizeof words, "%s", script);
    for (char *rest = words, *word; (word = strsep(&rest, " "));) {
        play_call(word);
        size_t start = strlen(counted);
        for (int i = 1; i <= JOB_THREADS; i++)
            if (job.threads[i] &&
                algprof_thread_attribution(job.controller, job.threads[i]).counting)
                LOG(counted, "%d", i);
        LOG(counted, "%s%s", counted[start] ? "" : ".", rest ? " " : "");
    }
    return counted;
}

const char *job_place(int thread)
{
    static char place[256];
    struct algprof_attribution now =
        algprof_thread_attribution(job.controller, job.threads[thread]);

    snprintf(place, sizeof place, "%s%s%s in %" PRIu64, now.point ? now.point->component : "none",
             now.point ? "." : "", now.point ? now.point->hook : "",
             now.event ? now.event->number : 0);
    return place;
}
