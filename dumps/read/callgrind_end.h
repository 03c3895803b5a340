/* SPDX-License-Identifier: MIT */
/*
 * Whether a part of a callgrind file is whole. The format needs no last line, so this goes by the
 * habits of each writer. Private to the callgrind reader. Failures go to the part's source.
 */
#ifndef ALGPROF_DUMPS_READ_CALLGRIND_END_H
#define ALGPROF_DUMPS_READ_CALLGRIND_END_H

#include "dumps/read/callgrind_body.h"

enum writer {
    WRITER_UNKNOWN,
    WRITER_CALLGRIND, /* or algprof */
    WRITER_XDEBUG,
    WRITER_YAPPI,
    WRITER_PPROF,
    WRITER_PPROFILE,
};

/* What the lines so far have shown. */
struct signs {
    enum writer writer;
    bool is_beyond_cachegrind; /* it has a line that cachegrind never writes */
    bool describes_caches;
    bool starts_with_bare_file; /* its first fl= has no directory, which is rare in cachegrind's */
    bool awaits_cost;           /* names have been given since the last cost line */
    bool ends_with_blank_line;
    bool has_earlier_part;

    /* Of the current part. */
    bool has_totals; /* which were found exact */
    bool has_summary;
    bool has_summary_in_function; /* between its name and its costs, as Xdebug 2 has for {main} */
    cost_t summary;               /* of the first metric; 0 if it cannot be read */
};

/* Cachegrind writes no creator: line, but always ends with an exact summary. */
bool end_may_be_cachegrinds(const struct signs *signs, const struct body *body);

/* Fails, or warns where a whole part can look the same. The body must have been flushed. */
void end_check_part(const struct signs *signs, const struct body *body, bool ends_file);

#endif
