/* SPDX-License-Identifier: MIT */
/* Unpacks a gzip file of one or more members as it is read. */
#ifndef ALGPROF_DUMPS_PARSE_GZIP_H
#define ALGPROF_DUMPS_PARSE_GZIP_H

#include <stdbool.h>
#include <sys/types.h>

struct gzip;

bool gzip_is_magic(const char *bytes, size_t size);

/* `head` is what has been read from the descriptor already. The descriptor is borrowed. */
struct gzip *gzip_start(int descriptor, const char *head, size_t size);
/* As read(), but after a failure `*cause` says why, until gzip_end(). */
ssize_t gzip_read(struct gzip *gzip, char *buffer, size_t size, const char **cause);
/* Accepts NULL. */
void gzip_end(struct gzip *gzip);

#endif
