/* SPDX-License-Identifier: MIT */
/* These are raw system calls, since libc's would let the thread be cancelled inside a hook call. */
#include "client/native/io_counters.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_CONSIDERED_DESCRIPTORS = 8192,
    MOST_KEPT_DESCRIPTORS = 4, /* further threads open the file for each reading */
    TEXT_SIZE = 256,
};

/* A child inherits the descriptors, and so the count. */
static atomic_int kept_descriptors;

static int open_file(const char *path)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

static bool read_text(struct algprof_io_counters *counters, int fd, char text[TEXT_SIZE])
{
    long size = syscall(SYS_pread64, fd, text, TEXT_SIZE - 1, 0L);

    if (size < 0)
        return false;
    text[size] = '\0';
    counters->own_bytes += (uint64_t)size;
    counters->own_reads++;
    return true;
}

/* In the third quarter of the range, so that the job gets the numbers that it would have got. */
static int copy_out_of_the_way(int fd)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    int range = limit.rlim_cur < MOST_CONSIDERED_DESCRIPTORS ? (int)limit.rlim_cur
                                                             : MOST_CONSIDERED_DESCRIPTORS;
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, range / 2);
    if (copy < range / 4 * 3)
        return copy;
    syscall(SYS_close, copy);
    return -1;
}

static bool scan_counter(char **text, const char *label, uint64_t *value)
{
    if (strncmp(*text, label, strlen(label)) != 0)
        return false;
    *value = strtoull(*text + strlen(label), text, 10);
    return true;
}

/* False also if the job has closed the descriptor, or put another file in its place. */
static bool read_from(struct algprof_io_counters *counters, int fd)
{
    char buffer[TEXT_SIZE];
    char *text = buffer;
    struct wire_io io;
    /* The kernel counts a read only after it. */
    uint64_t own_bytes = counters->own_bytes;
    uint64_t own_reads = counters->own_reads;

    if (!read_text(counters, fd, buffer))
        return false;
    bool is_ours = scan_counter(&text, "rchar: ", &io.bytes_read) &&
                   scan_counter(&text, "\nwchar: ", &io.bytes_written) &&
                   scan_counter(&text, "\nsyscr: ", &io.reads) &&
                   scan_counter(&text, "\nsyscw: ", &io.writes);
    if (is_ours) {
        io.bytes_read -= own_bytes;
        io.reads -= own_reads;
        counters->last = io;
    }
    return is_ours;
}

static bool open_and_read(struct algprof_io_counters *counters)
{
    int fd = open_file("/proc/thread-self/io");

    counters->fd = -1;
    if (fd < 0)
        return false;
    bool has_read = read_from(counters, fd);
    if (has_read && counters->may_keep)
        counters->fd = copy_out_of_the_way(fd);
    syscall(SYS_close, fd);
    return has_read;
}

bool algprof_io_counters_open(struct algprof_io_counters *counters)
{
    *counters =
        (struct algprof_io_counters){.may_keep = kept_descriptors++ < MOST_KEPT_DESCRIPTORS};
    kept_descriptors -= !counters->may_keep;
    return open_and_read(counters);
}

void algprof_io_counters_close(struct algprof_io_counters *counters)
{
    if (counters->fd >= 0 && read_from(counters, counters->fd))
        syscall(SYS_close, counters->fd);
    counters->fd = -1;
    kept_descriptors -= counters->may_keep;
}

bool algprof_io_counters_read(struct algprof_io_counters *counters)
{
    int error_number = errno;
    struct wire_io before = counters->last;

    if (counters->fd < 0 || !read_from(counters, counters->fd))
        open_and_read(counters);
    errno = error_number;
    return memcmp(&before, &counters->last, sizeof before) != 0;
}

const uint64_t *algprof_io_counters_read_queued(struct algprof_io_counters *counters)
{
    int error_number = errno;
    char text[TEXT_SIZE];
    int fd = open_file("/proc/thread-self/schedstat");
    const char *second = fd >= 0 && read_text(counters, fd, text) ? strchr(text, ' ') : NULL;

    if (second)
        counters->queued_ns = strtoull(second, NULL, 10);
    if (fd >= 0)
        syscall(SYS_close, fd);
    errno = error_number;
    return second ? &counters->queued_ns : NULL;
}
