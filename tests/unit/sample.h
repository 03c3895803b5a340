/* SPDX-License-Identifier: MIT */
/* Files written by a test, and a view of them. One sample exists at a time. */
#ifndef ALGPROF_TESTS_UNIT_SAMPLE_H
#define ALGPROF_TESTS_UNIT_SAMPLE_H

#include "analysis/views/view.h"
#include "tests/unit/suite.h"

/* The start of one of algprof's dumps, of process 7 on host h, with one metric. */
#define OWN_HEADER                         \
    "creator: algprof-0.1.0\nevents: Ir\n" \
    "#algprof\tformat\t1\n"                \
    "#algprof\tprocess\trun\th\t7\t1\n"
#define JOURNAL_HEADER                                                      \
    "algprof-journal\t1\nprocess\trun\th\t7\t1\t0\tstart\ncommand\t./job\n" \
    "metrics\tIr\nrunning\n"
#define JOURNAL_FILE "journal.h.0000007.001"
#define DUMP_FILE(part) "callgrind.out.h.0000007.001.0000000" #part

extern struct profile sample_profile;
extern struct view sample_view;

/* A text that lasts until the program ends. */
const char *sample_text(const char *format, ...) PRINTF_LIKE(1, 2);

/* Removes the files written so far. */
void sample_clear(void);
void sample_write(const char *name, const char *text);
/* The path of a file in the sample's directory. */
const char *sample_path(const char *name);

/* Loads the sample's directory in place of what the profile held. An error ends the test. */
void sample_read(struct profile *profile, struct profile_scope scope);
/* Loads a path and builds a view of it. Returns the reader's error, or "". */
const char *sample_load(const char *path, const char *view, const char *component);
/* The same for the sample's whole directory, where an error ends the test. */
void sample_show(const char *view, const char *component);

/* The view as "name=calls/self/inclusive" words, in the first metric. */
const char *sample_rows(void);
/* The first row of this name; its absence ends the test. */
struct row sample_row(const char *name);
/* One to a line. */
const char *sample_warnings(void);

#endif
