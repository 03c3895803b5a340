/* SPDX-License-Identifier: MIT */
/* How reports spell a symbol. The tool must know the same names, so this uses no libc. */
#ifndef ALGPROF_NOLIBC_SPELLING_H
#define ALGPROF_NOLIBC_SPELLING_H

#include <stdbool.h>
#include <stddef.h>

#define SPELLING_ELLIPSIS "..."
#define SPELLING_REGION "(OpenMP region)"

/* How a symbol's code relates to the function. Where several apply, the later one wins. */
enum origin {
    ORIGIN_WHOLE,    /* it is the function, perhaps in another spelling */
    ORIGIN_CLONE,    /* a copy for some of its callers: .constprop, .isra */
    ORIGIN_REENTRY,  /* callgrind's name for it while it is already running: f'2 */
    ORIGIN_FRAGMENT, /* a piece that it jumps to or calls: .cold, .part */
    ORIGIN_REGION,   /* one of its OpenMP regions, which GCC's run-time library calls */
};

struct symbol_role {
    enum origin origin;
    bool is_never_entry; /* reaching it is no call of the function, as with .cold */
};

/* Each of these changes the name in place. `file` is that of the function's first line. */

/* Removes what the compiler has added. The name needs room for SPELLING_REGION after it. */
struct symbol_role spelling_cut_suffixes(char *name, const char *file);
/* From __heat_MOD_step to heat::step, and from dgemm_ to dgemm. */
void spelling_decode_fortran(char *name, const char *file);
/* Gives the standard library's types their usual names, and drops tags and inner namespaces. */
void spelling_abbreviate(char *name);

/* The length of an operator here, such as operator< or ->, whose bracket has no partner; or 0. */
size_t spelling_operator_length(const char *text);

/* Whether it is a file that is compiled, unlike a header. */
bool spelling_is_unit(const char *file);

#endif
