/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tool's command line. */
#ifndef ALGPROF_VGTOOL_BASE_OPTIONS_H
#define ALGPROF_VGTOOL_BASE_OPTIONS_H

#include "vgtool/base/memory.h"

#include "pub_tool_basics.h"

typedef struct {
    UInt size, ways, line_size;
} CacheGeometry;

typedef enum {
    CACHE_WARM_AUTO,
    CACHE_WARM_YES,
    CACHE_WARM_NO,
} CacheWarm;

extern const HChar *const options_cache_warm_names[];

/* What to do at a function's entry and exit; a set of bits. */
typedef enum {
    WATCH_TOGGLE_COLLECT = 1,
    WATCH_DUMP_BEFORE = 2,
    WATCH_DUMP_AFTER = 4,
    WATCH_ZERO_BEFORE = 8,
    WATCH_HOOK = 16, /* from the settings, not from an option */
} WatchAction;

typedef struct {
    const HChar *option; /* the whole argument */
    const HChar *pattern;
    WatchAction action;
    Bool matched;
} Watch;

typedef struct {
    const HChar *config;
    const HChar *out_dir;
    const HChar *out_file;
    const HChar *run_id;
    Bool supervised;

    /* Passed on by the program that had this PID before an exec. */
    Bool after_exec;
    Int parent_pid;
    UInt dumps_before_exec;
    const HChar *packed_rules; /* in hexadecimal */

    Bool fast_forward;
    const HChar *why_translated; /* NULL if the job is being fast-forwarded */
    Bool linger, patch_code;     /* only tests turn these off */
    Int runs_until_hot;

    Bool instr_atstart;
    Bool collect_atstart;
    ARRAY_OF(Watch) watches;

    Bool dump_instr;
    Bool dump_line;
    Bool collect_jumps;
    Bool separate_threads;
    Bool compress_strings;
    Bool compress_pos;

    Bool io;
    UInt systime_unit_ns; /* 0 if system calls are not measured */
    Bool count_divisions;
    Bool heap;
    Bool branch_sim;
    Bool cache_sim;
    CacheWarm cache_warm;
    Bool cache_prefetch;
    CacheGeometry i1, d1, ll;
} Options;

extern Options options;

Bool options_process(const HChar *argument);
/* Sets the defaults that depend on other options. */
void options_finish(void);
void options_print_usage(void);
void options_print_debug_usage(void);

/* Gives a program that this one execs, if it is traced, the option `name=value`. */
void options_pass_on(const HChar *name, const HChar *value);
/* The same for an option in whose value % has a meaning. */
void options_pass_on_path(const HChar *name, const HChar *path);

#endif
