/* SPDX-License-Identifier: MIT */
#include "sidecar/input/blocking.h"

#include <stdlib.h>
#include <sys/syscall.h>

#include "base/memory.h"

/* clang-format off */
static const long synchronising[] = {
    SYS_futex, SYS_semop, SYS_semtimedop, SYS_flock, SYS_fcntl, SYS_wait4, SYS_waitid, SYS_msgrcv,
    SYS_msgsnd,
#ifdef SYS_futex_waitv
    SYS_futex_waitv,
#endif
};

static const long transferring[] = {
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_preadv2, SYS_write, SYS_writev, SYS_pwrite64,
    SYS_pwritev, SYS_pwritev2, SYS_sendfile, SYS_splice, SYS_copy_file_range, SYS_fsync,
    SYS_fdatasync, SYS_sync, SYS_syncfs, SYS_msync, SYS_sync_file_range, SYS_open, SYS_openat,
    SYS_close, SYS_stat, SYS_lstat, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_getdents64,
    SYS_rename, SYS_unlink, SYS_unlinkat, SYS_mkdir, SYS_ftruncate, SYS_fallocate, SYS_connect,
    SYS_accept, SYS_accept4, SYS_sendto, SYS_sendmsg, SYS_sendmmsg, SYS_recvfrom, SYS_recvmsg,
    SYS_recvmmsg, SYS_poll, SYS_ppoll, SYS_select, SYS_pselect6, SYS_epoll_wait, SYS_epoll_pwait,
    SYS_io_submit, SYS_io_getevents, SYS_io_uring_enter,
};
/* clang-format on */

static bool is_among(long number, const long *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] == number)
            return true;
    }
    return false;
}

/* With no descriptor to wait for, these are ways to sleep. */
static bool polls_nothing(long number, char *arguments)
{
    unsigned long long first = strtoull(arguments, &arguments, 16);
    unsigned long long second = strtoull(arguments, NULL, 16);
    return ((number == SYS_select || number == SYS_pselect6) && first == 0) ||
           ((number == SYS_poll || number == SYS_ppoll) && second == 0);
}

enum activity blocking_activity(const char *syscall)
{
    char *arguments = NULL;
    long number = strtol(syscall, &arguments, 10);
    /* The text is "running", or empty if we may not read it. */
    if (arguments == syscall)
        return ACTIVITY_RUNNING;
    if (is_among(number, synchronising, COUNT_OF(synchronising)))
        return ACTIVITY_SYNC_WAIT;
    if (is_among(number, transferring, COUNT_OF(transferring)) && !polls_nothing(number, arguments))
        return ACTIVITY_IO_WAIT;
    return ACTIVITY_OTHER_WAIT;
}

uint64_t blocking_count(const struct blocking *blocking)
{
    return blocking->samples[ACTIVITY_SYNC_WAIT] + blocking->samples[ACTIVITY_IO_WAIT] +
           blocking->samples[ACTIVITY_OTHER_WAIT];
}

void blocking_add(struct blocking *sum, const struct blocking *more)
{
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        sum->samples[i] += more->samples[i];
}

bool blocking_split(const struct blocking *blocking, cost_t blocked, cost_t *costs)
{
    if (blocking_count(blocking) == 0)
        return false;
    double each = (double)blocked / (double)blocking_count(blocking);
    costs[NATIVE_SYNC_WAIT] = (cost_t)(each * (double)blocking->samples[ACTIVITY_SYNC_WAIT]);
    costs[NATIVE_IO_WAIT] = (cost_t)(each * (double)blocking->samples[ACTIVITY_IO_WAIT]);
    costs[NATIVE_SLEEP] = (cost_t)(each * (double)blocking->samples[ACTIVITY_OTHER_WAIT]);
    return true;
}
