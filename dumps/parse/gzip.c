/* SPDX-License-Identifier: MIT */
/* Not with gzread(), which takes a damaged second member for trailing rubbish and skips it. */
#include "dumps/parse/gzip.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "dumps/model/limits.h"

enum {
    INPUT_SIZE = 64 * 1024,
    GZIP_WRAPPER = 16, /* added to zlib's window bits */
};

struct gzip {
    int descriptor;
    z_stream stream;
    bool is_between_members;
    uint64_t packed;
    uint64_t unpacked;
    char *failure;
    unsigned char input[];
};

bool gzip_is_magic(const char *bytes, size_t size)
{
    return size >= 2 && memcmp(bytes, "\x1f\x8b", 2) == 0;
}

struct gzip *gzip_start(int descriptor, const char *head, size_t size)
{
    struct gzip *gzip = memory_zeroed(1, sizeof *gzip + (size > INPUT_SIZE ? size : INPUT_SIZE));
    gzip->descriptor = descriptor;
    gzip->stream.next_in = memcpy(gzip->input, head, size);
    gzip->stream.avail_in = (uInt)size;
    if (inflateInit2(&gzip->stream, MAX_WBITS + GZIP_WRAPPER) != Z_OK)
        memory_exhausted();
    return gzip;
}

static bool has_input(struct gzip *gzip)
{
    if (gzip->stream.avail_in > 0)
        return true;
    ssize_t size = TEMP_FAILURE_RETRY(read(gzip->descriptor, gzip->input, INPUT_SIZE));
    if (size < 0)
        gzip->failure = text_copy(strerror(errno));
    else if (size == 0 && !gzip->is_between_members)
        gzip->failure = text_copy("the file is truncated: its compressed data has no end");
    gzip->stream.next_in = gzip->input;
    gzip->stream.avail_in = size > 0 ? (uInt)size : 0;
    return size > 0;
}

static char *check_size(const struct gzip *gzip)
{
    if (gzip->unpacked > (uint64_t)LIMIT_UNPACKED_GIB << 30)
        return text_format("the file unpacks to more than %d GiB", LIMIT_UNPACKED_GIB);
    if (gzip->unpacked > (uint64_t)LIMIT_ANY_RATIO_MIB << 20 &&
        gzip->unpacked / LIMIT_RATIO > gzip->packed)
        return text_format("the file unpacks to more than %d MiB and %d times its size; if it is a "
                           "profile, unpack it with gunzip",
                           LIMIT_ANY_RATIO_MIB, LIMIT_RATIO);
    return NULL;
}

static void unpack(struct gzip *gzip)
{
    z_stream *stream = &gzip->stream;
    uInt input = stream->avail_in;
    uInt room = stream->avail_out;
    if (gzip->is_between_members)
        inflateReset(stream);
    int status = inflate(stream, Z_NO_FLUSH);
    gzip->is_between_members = status == Z_STREAM_END;
    gzip->packed += input - stream->avail_in;
    gzip->unpacked += room - stream->avail_out;
    if (status == Z_OK || status == Z_STREAM_END)
        gzip->failure = check_size(gzip);
    else
        gzip->failure = text_format("the compressed data is corrupt: %s",
                                    stream->msg != NULL ? stream->msg : zError(status));
}

ssize_t gzip_read(struct gzip *gzip, char *buffer, size_t size, const char **cause)
{
    gzip->stream.next_out = (unsigned char *)buffer;
    gzip->stream.avail_out = (uInt)size;
    while (gzip->failure == NULL && gzip->stream.avail_out == size && has_input(gzip))
        unpack(gzip);
    /* What came before a fault is handed over first, so that the fault gets its line. */
    size -= gzip->stream.avail_out;
    *cause = gzip->failure;
    return size == 0 && gzip->failure != NULL ? -1 : (ssize_t)size;
}

void gzip_end(struct gzip *gzip)
{
    if (gzip == NULL)
        return;
    inflateEnd(&gzip->stream);
    free(gzip->failure);
    free(gzip);
}
