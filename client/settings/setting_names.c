/* SPDX-License-Identifier: MIT */
#include "client/settings/setting_names.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "client/settings/settings_struct.h"
#include "intervals/rules.h"
#include "nolibc/text.h"

#define SETTING(section, name, type, member, default_text, help)   \
    {                                                              \
        section, name, ALGPROF_SETTING_##type, default_text, help, \
            offsetof(struct algprof_settings, member)              \
    }
#define MAIN(...) SETTING(ALGPROF_MAIN_SECTION, __VA_ARGS__)
#define HOOKS(...) SETTING(ALGPROF_HOOKS_SECTION, __VA_ARGS__)
#define IO(...) SETTING(ALGPROF_IO_SECTION, __VA_ARGS__)
#define NATIVE(...) SETTING(ALGPROF_NATIVE_SECTION, __VA_ARGS__)
#define QUOTED(text) #text
#define TEXT_OF(number) QUOTED(number)

const struct algprof_setting algprof_setting_table[] = {
    MAIN("ProfiledAlgs", PATTERNS, algorithms, "[]",
         "collect the execute hook of these components"),
    MAIN("ProfiledIntervals", INTERVALS, intervals, "[]",
         "collect these hooks, or all that runs between two points"),
    MAIN("DumpAfterEachEvent", BOOLEAN, dump_each_event, "False",
         "dump at the end of each selected event"),
    MAIN("DumpAfterEachInterval", BOOLEAN, dump_each_interval, "True",
         "dump whenever an interval closes"),
    MAIN("DumpAfterIncident", NAMES, dump_incidents, "[]", "dump after each of these incidents"),
    MAIN("IgnoreFirstNEvents", NUMBER, ignore_first_events, "0",
         "leave out this many events at the start"),
    MAIN("ProfiledEvents", EVENTS, events, "all", "select only these events, counted from 1"),
    MAIN("Threads", THREADS, all_threads, "own", "'all' makes every window count every thread"),
    HOOKS("Component", PATTERNS, component_functions, "[]",
          "functions that are hooks; the groups 'component' and 'hook' name them"),
    HOOKS("Dispatcher", DISPATCHERS, dispatchers, "[]",
          "functions that get the component's name, and maybe the hook's, as C strings"),
    HOOKS("Event", PATTERNS, event_functions, "[]",
          "functions that process one event in each call"),
    HOOKS("Incident", PATTERNS, incident_functions, "[]",
          "functions whose calls are incidents, named after the function"),
    IO("Enable", BOOLEAN, io.enable, "False", "record I/O by file and by component"),
    IO("Scope", IO_SCOPE, io.scope, "auto",
       "record I/O in 'windows' or the whole 'job'; 'auto' is 'job' if it reports no hooks"),
    IO("Exclude", PATTERNS, io.excluded, "[]",
       "keep only a total for files whose paths match these, as for system files"),
    IO("Include", PATTERNS, io.included, "[]", "record these files, even if they are excluded"),
    IO("MaxRecords", NUMBER, io.most_records, TEXT_OF(ALGPROF_IO_MOST_RECORDS),
       "how many files of a process get a record"),
    IO("MaxMemory", SIZE, io.most_memory, TEXT_OF(ALGPROF_IO_MOST_MEBIBYTES) "M",
       "how many bytes those records may take"),
    IO("Trace", BOOLEAN, io.trace, "False", "also record every read and write"),
    NATIVE("MaxOverhead", SHARE, native.most_overhead, "2%",
           "above this overhead, the shortest hooks are counted but not timed"),
    NATIVE("CpuTime", BOOLEAN, native.cpu_time, "True", "record CPU time as well as wall time"),
    NATIVE("CountIO", BOOLEAN, native.io_counts, "True", "record I/O bytes and operations"),
    NATIVE("Instructions", BOOLEAN, native.instructions, "True",
           "record instructions, if the processor counts them"),
    NATIVE("Timeline", BOOLEAN, native.timeline, "False",
           "record work and messages in order, for predictions"),
    NATIVE("MaxTimeline", SIZE, native.most_timeline, "64M",
           "how many bytes the timeline may take"),
};

const size_t algprof_setting_count = sizeof algprof_setting_table / sizeof *algprof_setting_table;

const char *algprof_section_find(struct algprof_slice name)
{
    /* Where ATLAS's job options keep the same settings. */
    static const char *const aliases[] = {"ValgrindSvc", "svcMgr.ValgrindSvc",
                                          "ServiceMgr.ValgrindSvc", "PerfMon.Valgrind",
                                          "flags.PerfMon.Valgrind"};

    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
        if (algprof_slice_is(name, aliases[i]))
            return ALGPROF_MAIN_SECTION;
    for (size_t i = 0; i < algprof_setting_count; i++)
        if (algprof_slice_is(name, algprof_setting_table[i].section))
            return algprof_setting_table[i].section;
    return NULL;
}

static struct algprof_slice without_prefix(struct algprof_slice key)
{
    const char *dot = memrchr(key.start, '.', (size_t)(key.end - key.start));

    return (struct algprof_slice){dot ? dot + 1 : key.start, key.end};
}

/* The keys of [native] are unique, so they may also stand in the main section. */
static bool may_stand_in(const struct algprof_setting *setting, const char *section)
{
    return !section || !strcmp(section, setting->section) ||
           (!strcmp(section, ALGPROF_MAIN_SECTION) &&
            !strcmp(setting->section, ALGPROF_NATIVE_SECTION));
}

const struct algprof_setting *algprof_setting_find(const char *section, struct algprof_slice key)
{
    struct algprof_slice name = without_prefix(key);

    if (name.start > key.start) {
        section = algprof_section_find((struct algprof_slice){key.start, name.start - 1});
        if (!section)
            return NULL;
    }
    for (size_t i = 0; i < algprof_setting_count; i++) {
        const struct algprof_setting *setting = &algprof_setting_table[i];
        if (may_stand_in(setting, section) && algprof_slice_is(name, setting->name))
            return setting;
    }
    return NULL;
}

const struct algprof_setting *algprof_setting_nearest(const char *key)
{
    const struct algprof_setting *nearest = NULL;
    unsigned least = UINT_MAX;
    char name[64];

    snprintf(name, sizeof name, "%s", without_prefix(algprof_slice_of(key)).start);
    for (size_t i = 0; i < algprof_setting_count; i++) {
        const char *valid = algprof_setting_table[i].name;
        /* What was left out counts half, or a short key would be nearest to any abbreviation. */
        size_t left_out = strlen(valid) > strlen(name) ? strlen(valid) - strlen(name) : 0;
        unsigned distance = 2 * algprof_text_distance(name, valid) - (unsigned)left_out;
        if (distance < least) {
            least = distance;
            nearest = &algprof_setting_table[i];
        }
    }
    return nearest;
}
