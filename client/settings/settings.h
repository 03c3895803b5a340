/* SPDX-License-Identifier: MIT */
/*
 * The settings loader, shared by libalgprof and the command line (client/libsettings.la).
 *
 * Start with algprof_settings_init(), read a file, apply the overrides, and end with
 * algprof_settings_release(). The structure owns all that it points to, and whatever it holds has
 * been checked. A function that can fail returns 0, or a negative errno with the cause in `error`;
 * the settings are then fit only to be released. Nothing is shared, so there is no thread rule.
 */
#ifndef ALGPROF_CLIENT_SETTINGS_SETTINGS_H
#define ALGPROF_CLIENT_SETTINGS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ALGPROF_SETTINGS_MAX_SIZE = 1024 * 1024
};

/* "FILE:LINE: cause", or "-s TEXT: cause". One line, with control characters escaped. After a file
 * or an override has been read without failure, it has a line for each warning, or is empty. */
struct algprof_settings_error {
    char message[1024];
};

struct algprof_text_list {
    char **items;
    size_t count;
};

struct algprof_interval_point {
    char *text;      /* as written */
    char *component; /* a pattern, or an incident's literal name */
    char *hook;      /* in lower case */
    bool is_incident;
};

struct algprof_interval {
    char *text; /* as written */
    struct algprof_interval_point start;
    struct algprof_interval_point end; /* repeats `start` in a one-point interval */
    bool one_point;
    bool to_process_end; /* the end point is xxx.yyy */
};

struct algprof_interval_list {
    struct algprof_interval *items;
    size_t count;
};

/* Both ends are inside. `last` is UINT64_MAX for "100-". */
struct algprof_event_span {
    uint64_t first;
    uint64_t last;
};

struct algprof_event_list {
    struct algprof_event_span *items;
    size_t count;
};

/* A list keeps the order in which its entries were written. */
enum {
    ALGPROF_SHARE_NONE = 1000001 /* no limit, which is more than all of the time */
};

struct algprof_settings {
    struct algprof_text_list algorithms;    /* ProfiledAlgs */
    struct algprof_interval_list intervals; /* ProfiledIntervals */
    bool dump_each_event;
    bool dump_each_interval;
    struct algprof_text_list dump_incidents;
    uint64_t ignore_first_events;
    struct algprof_event_list events; /* ProfiledEvents; empty means all */
    bool all_threads;
    struct algprof_text_list component_functions; /* these four are [hooks] */
    struct algprof_text_list dispatchers;
    struct algprof_text_list event_functions;
    struct algprof_text_list incident_functions;
    struct {
        bool enable;
        int scope; /* an enum algprof_io_scope */
        struct algprof_text_list excluded;
        struct algprof_text_list included;
        uint64_t most_records;
        uint64_t most_memory;
        bool trace;
    } io;
    struct {
        uint64_t most_overhead; /* in millionths of the job's time, or ALGPROF_SHARE_NONE */
        bool cpu_time;
        bool io_counts;
        bool instructions;
        bool timeline;
        uint64_t most_timeline; /* bytes */
    } native;
    uint32_t overridden; /* the loader's own: one bit for each setting that an override replaced */
};

/* Sets the defaults. */
void algprof_settings_init(struct algprof_settings *settings);
void algprof_settings_release(struct algprof_settings *settings);

int algprof_settings_read_file(struct algprof_settings *settings, const char *path,
                               struct algprof_settings_error *error);
/* `name` stands for the file in messages. */
int algprof_settings_read(struct algprof_settings *settings, const char *name, const void *bytes,
                          size_t size, struct algprof_settings_error *error);

/*
 * Applies "Key=Value" or "Section.Key=Value". The first override of a key replaces the file's
 * value. A further one adds to a list, as a repeated key does, and so does "Key+=Value".
 */
int algprof_settings_override(struct algprof_settings *settings, const char *assignment,
                              struct algprof_settings_error *error);

/* Makes the functions that match components, and selects them. This is --function. */
int algprof_settings_add_function(struct algprof_settings *settings, const char *pattern,
                                  struct algprof_settings_error *error);

/* Whether [hooks] names any function. */
bool algprof_settings_have_hooks(const struct algprof_settings *settings);

/* Whether anything in [io] differs from its default. */
bool algprof_settings_have_io(const struct algprof_settings *settings);

/* The same for [native]. */
bool algprof_settings_have_native(const struct algprof_settings *settings);

/* The settings, as INI text that reads back the same. The caller frees it. NULL without memory. */
char *algprof_settings_format(const struct algprof_settings *settings);

enum algprof_setting_type {
    ALGPROF_SETTING_PATTERNS,
    ALGPROF_SETTING_INTERVALS,
    ALGPROF_SETTING_NAMES,
    ALGPROF_SETTING_EVENTS,
    ALGPROF_SETTING_BOOLEAN,
    ALGPROF_SETTING_NUMBER,
    ALGPROF_SETTING_THREADS,
    ALGPROF_SETTING_DISPATCHERS,
    ALGPROF_SETTING_IO_SCOPE,
    ALGPROF_SETTING_SIZE,
    ALGPROF_SETTING_SHARE,
};

/* One row of the table that drives parsing, overrides, formatting and help. */
struct algprof_setting {
    const char *section;
    const char *name;
    enum algprof_setting_type type;
    const char *default_text; /* as it would be written in a file */
    const char *help;         /* one short line */
    size_t offset;            /* of its value in struct algprof_settings */
};

extern const struct algprof_setting algprof_setting_table[];
extern const size_t algprof_setting_count;

/* What a value of this type looks like, for help text: "PATTERN,...", "true|false", "N". */
const char *algprof_setting_type_name(enum algprof_setting_type type);

#endif
