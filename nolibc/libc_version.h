/* SPDX-License-Identifier: MIT */
/* Which C library a process has mapped. It need not be ours, so we read its file. */
#ifndef ALGPROF_NOLIBC_LIBC_VERSION_H
#define ALGPROF_NOLIBC_LIBC_VERSION_H

#include "nolibc/text.h"

enum {
    ALGPROF_LIBC_VERSION_SIZE = 128,
    ALGPROF_LIBC_SEARCHED = 8 << 20, /* the bytes of the file that are worth reading */
};

/* `name` has no directory. */
bool algprof_is_libc(const char *name);
/* Adds the version that the file's bytes state, as "2.36 (Debian GLIBC 2.36-9)", or else its name.
 * A zero must follow the bytes. */
void algprof_libc_version(struct algprof_text *version, const char *name, const char *bytes,
                          size_t size);

#endif
