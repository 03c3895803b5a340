/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdlib.h>

#include "base/message.h"
#include "cli/common/commands.h"
#include "cli/common/settings.h"
#include "client/settings/selection.h"

/* "before MyAlg.initialize", or "the incident BeginRun". The caller frees it. */
static char *point_words(const struct algprof_interval_point *point, const char *side)
{
    if (point->is_incident)
        return text_format("the incident %s", point->component);
    return text_format("%s the %s hook of a component matching %s", side, point->hook,
                       point->component);
}

static void describe_interval(const struct algprof_interval *interval, bool all_threads)
{
    print_line(stdout, "  - the interval %s:", interval->text);
    const char *threads = interval->one_point && !all_threads ? "its thread" : "every thread";
    if (interval->one_point && interval->start.is_incident) {
        print_line(stdout, "      the listeners of the incident %s, if the framework brackets them",
                   interval->start.component);
    } else if (interval->one_point) {
        print_line(stdout, "      the %s hook of each component matching %s, on %s",
                   interval->start.hook, interval->start.component, threads);
    } else {
        char *start = point_words(&interval->start, "before");
        char *end = interval->to_process_end ? text_copy("the end of the process")
                                             : point_words(&interval->end, "after");
        print_line(stdout, "      from %s", start);
        print_line(stdout, "      until %s, on %s", end, threads);
        free(start);
        free(end);
    }
}

static void describe_windows(const struct algprof_settings *settings)
{
    puts("Collects:");
    if (settings->algorithms.count == 0 && settings->intervals.count == 0)
        puts("  - each event, from BeginEvent to EndEvent, on every thread");
    for (size_t i = 0; i < settings->algorithms.count; i++)
        print_line(stdout,
                   "  - the execute hook of each component matching %s, with all that it calls%s",
                   settings->algorithms.items[i], settings->all_threads ? ", on every thread" : "");
    for (size_t i = 0; i < settings->intervals.count; i++)
        describe_interval(&settings->intervals.items[i], settings->all_threads);
}

/* Prints the events of a span that IgnoreFirstNEvents leaves. False if there are none. */
static bool print_span(struct algprof_number_span span, uint64_t ignored, const char *separator)
{
    if (span.last <= ignored)
        return false;
    uint64_t first = span.first > ignored ? span.first : ignored + 1;
    printf("%s%" PRIu64, separator, first);
    if (span.last == UINT64_MAX)
        fputs(" onwards", stdout);
    else if (span.last != first)
        printf(" to %" PRIu64, span.last);
    return true;
}

static void describe_events(const struct algprof_settings *settings)
{
    uint64_t ignored = settings->ignore_first_events;
    fputs("Events: ", stdout);
    if (ignored == 0 && settings->events.count == 0) {
        puts("all");
        return;
    }
    bool any = settings->events.count == 0 &&
               print_span((struct algprof_number_span){1, UINT64_MAX}, ignored, "");
    for (size_t i = 0; i < settings->events.count; i++)
        any |= print_span(settings->events.items[i], ignored, any ? ", " : "");
    if (!any)
        fputs("none", stdout);
    if (ignored > 0)
        printf(" (IgnoreFirstNEvents leaves out the first %" PRIu64 ")", ignored);
    puts(settings->intervals.count > 0 ? "; intervals are collected in any event" : "");
}

static void describe_dumps(const struct algprof_settings *settings)
{
    puts("Dumps:");
    if (settings->dump_each_event)
        puts("  - after each of those events");
    if (settings->dump_each_interval && settings->intervals.count > 0)
        puts("  - after each interval");
    for (size_t i = 0; i < settings->dump_incidents.count; i++)
        print_line(stdout, "  - after the incident %s", settings->dump_incidents.items[i]);
    puts("  - at exit, if any cost is left");
}

static void describe_functions(const struct algprof_text_list *patterns, const char *meaning)
{
    for (size_t i = 0; i < patterns->count; i++)
        print_line(stdout, "  - each call of a function matching %s %s", patterns->items[i],
                   meaning);
}

static void describe_io(const struct algprof_settings *settings)
{
    static const char *const scopes[] = {
        [ALGPROF_IO_AUTO] = "inside the windows, or of the whole job if it reports no hooks",
        [ALGPROF_IO_WINDOWS] = "inside the windows",
        [ALGPROF_IO_JOB] = "of the whole job"};
    if (!algprof_settings_have_io(settings))
        return;
    printf("I/O%s:\n  - that %s\n",
           settings->io.enable || settings->io.trace ? "" : ", only if 'algprof run' is given --io",
           scopes[settings->io.scope]);
    puts("  - with the system's files only summed");
    for (size_t i = 0; i < settings->io.excluded.count; i++)
        print_line(stdout, "  - and those whose path contains %s", settings->io.excluded.items[i]);
    for (size_t i = 0; i < settings->io.included.count; i++)
        print_line(stdout, "  - but not those whose path contains %s",
                   settings->io.included.items[i]);
    printf("  - for at most %" PRIu64 " files of each process, in %" PRIu64 " bytes\n",
           settings->io.most_records, settings->io.most_memory);
    if (settings->io.trace)
        puts("  - with a trace of every read and write");
}

static void describe_native(const struct algprof_settings *settings)
{
    enum {
        MILLIONTHS_PER_PERCENT = 10000
    };
    double limit = (double)settings->native.most_overhead / MILLIONTHS_PER_PERCENT;
    bool selects = settings->algorithms.count > 0 || settings->intervals.count > 0 ||
                   settings->ignore_first_events > 0 || settings->events.count > 0;
    if (!algprof_settings_have_native(settings))
        return;
    printf("With --native:\n  - the calls and wall time of %s\n",
           selects ? "what is selected" : "every hook, in events or not");
    if (settings->native.cpu_time)
        puts("  - CPU time, and waits for locks and I/O");
    if (settings->native.io_counts)
        puts("  - the bytes and calls of I/O");
    if (settings->native.instructions)
        puts("  - instructions, where the kernel counts them");
    if (settings->native.timeline)
        printf("  - a timeline of at most %" PRIu64 " bytes\n", settings->native.most_timeline);
    if (limit < 100)
        printf("  - beyond an overhead of %g%%, short and frequent hooks are only counted\n",
               limit);
    else
        puts("  - every call is timed, whatever that costs");
}

static void describe(const struct algprof_settings *settings)
{
    if (algprof_settings_have_hooks(settings))
        puts("Hooks:");
    describe_functions(&settings->component_functions, "is a component's hook");
    describe_functions(&settings->dispatchers, "is a hook of the component that it is given");
    describe_functions(&settings->event_functions, "is an event");
    describe_functions(&settings->incident_functions, "is an incident of that name");
    describe_windows(settings);
    describe_events(settings);
    describe_dumps(settings);
    describe_io(settings);
    describe_native(settings);
}

static void print_packed(const struct algprof_settings *settings)
{
    struct algprof_selection *selection = algprof_selection_new(settings);
    if (selection == NULL)
        memory_exhausted();
    fwrite(selection->rules->packed, 1, selection->rules->packed_size, stdout);
    algprof_selection_free(selection);
}

static int check(const struct settings_source *source,
                 void (*print)(const struct algprof_settings *))
{
    struct algprof_settings settings;
    bool ok = settings_load(&settings, source);
    if (ok)
        print(&settings);
    algprof_settings_release(&settings);
    return ok ? STATUS_OK : STATUS_USAGE;
}

struct request {
    struct settings_source source;
    bool is_packed;
};

#define AT(field) offsetof(struct request, field)

static const struct command_option options[] = {
    {.shared = &option_set, .at = AT(source.overrides)},
    {"packed", NULL, take_flag, AT(is_packed),
     .help = "print the rules in the binary form that the Valgrind tool reads"},
    {0},
};

static int parse(struct request *request, int argc, char **argv)
{
    struct operands files;
    int status = options_parse(&command_check, request, argc, argv, &files);
    if (status != KEEP_GOING)
        return status;
    if (files.count > 1)
        return usage_error("check", "give one settings file");
    request->source.file = files.words[0];
    if (request->source.file == NULL && request->source.overrides.count == 0)
        return usage_error("check", "give a settings file");
    return KEEP_GOING;
}

static int check_main(int argc, char **argv)
{
    struct request request = {0};
    int status = parse(&request, argc, argv);
    if (status == KEEP_GOING)
        status = check(&request.source, request.is_packed ? print_packed : describe);
    words_release(&request.source.overrides);
    return status;
}

const struct command command_check = {
    .name = "check",
    .run = check_main,
    .summary = "say what a settings file selects, or what is wrong with it",
    .usage = {"algprof check [-s Key=Value]... [FILE]"},
    .description = "Says in words what the settings select, or what is wrong with them.",
    .options = options,
    .operands = OPERANDS_FILES,
    .print_notes = settings_print_keys,
};
