/* SPDX-License-Identifier: MIT */
/* The formats that a profile can be written in. A writer borrows what it is given. */
#ifndef ALGPROF_DUMPS_WRITE_EXPORT_H
#define ALGPROF_DUMPS_WRITE_EXPORT_H

#include "dumps/model/path_tree.h"
#include "dumps/model/profile.h"
#include "dumps/parse/output.h"
#include "dumps/run/io_trace.h"
#include "nolibc/unicode.h"

/* For a format that holds the I/O traces, which are read as it is written. */
struct export_trace {
    struct profile *profile;
    bool (*wants)(void *context, uint32_t process, const struct io_operation *operation);
    void *context;
    uint64_t written;        /* operations */
    struct read_error error; /* of a failure that was not the output's */
};

struct export_job {
    const struct profile *profile; /* it keeps every component apart */
    uint32_t metrics[PROFILE_MAX_METRICS];
    size_t metric_count;
    const struct call_paths *paths; /* in the first metric, for a format that has paths */
    /* BY_PATH with pair_of(the file's name, line) as the detail, for a format that has both. */
    const struct table *path_lines;
    struct export_trace *trace;
};

struct export_format {
    const char *name;
    const char *help;
    unsigned dimensions; /* that the profile must keep */
    bool has_paths;      /* and so only one metric */
    bool has_names_only; /* so its paths cannot tell namesakes apart */
    bool has_path_lines;
    bool is_trace;
    bool is_readable;         /* by algprof */
    stale_lister *list_stale; /* NULL unless it is a directory */
    void (*write)(const struct export_job *job, struct output *output);
};

extern const struct export_format export_formats[];
extern const size_t export_format_count;

void callgrind_write(const struct export_job *job, struct output *output);
void dxt_write(const struct export_job *job, struct output *output);
void folded_write(const struct export_job *job, struct output *output);
void perfdbf_write(const struct export_job *job, struct output *output);
void pprof_write(const struct export_job *job, struct output *output);
void speedscope_write(const struct export_job *job, struct output *output);
void tau_write(const struct export_job *job, struct output *output);
bool tau_list_files(const char *directory, struct names *files);

/*
 * The text with \xNN for each byte that is reserved, a control character, a space at either end, or
 * not UTF-8 that XML allows. `is_reserved` may be NULL. The caller frees the result.
 */
char *export_escape(const char *text, algprof_escape_test *is_reserved);

/* The command that was profiled, or "". */
const char *export_command(const struct profile *profile);

#endif
