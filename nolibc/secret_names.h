/* SPDX-License-Identifier: MIT */
/* What the name of an option, a variable or a header says about its value. */
#ifndef ALGPROF_NOLIBC_SECRET_NAMES_H
#define ALGPROF_NOLIBC_SECRET_NAMES_H

#include <stddef.h>

enum algprof_secrecy {
    ALGPROF_NOT_SECRET,
    ALGPROF_SECRET,
    ALGPROF_SECRET_UNLESS_PLAIN, /* as a small number or a path is: --pass 2, PWD=/home */
    ALGPROF_SECRET_UNLESS_WORD,  /* or a number or a file: --key name, --tokens 500 */
    ALGPROF_SECRET_IN_QUERY,     /* of a URL: ?key=VALUE */
    ALGPROF_SECRET_AFTER_COLON,  /* --user NAME:PASSWORD */
    ALGPROF_SECRET_HEADER,       /* Authorization: SCHEME VALUE */
};

enum algprof_secrecy algprof_secrecy_of(const char *name, size_t length);

#endif
