/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/syscalls.h"

#include "vgtool/base/guest.h"
#include "vgtool/compat/limits.h"
#include "vgtool/io/clock.h"
#include "vgtool/io/paths.h"
#include "vgtool/io/recorder.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_vkiscnums.h"

#include <linux/fcntl.h>

/* Newer than the headers of some systems and SDKs. */
#define NUMBER_OF_PWRITEV2 328
#define NUMBER_OF_OPENAT2 437
#define WRITE_APPENDS 0x10   /* RWF_APPEND */
#define CLOSE_ONLY_ON_EXEC 4 /* CLOSE_RANGE_CLOEXEC */

typedef struct Syscall Syscall;

/* Arguments are numbered from 1 here, so that 0 can mean that there is none. */
typedef struct {
    void (*succeeded)(const Syscall *syscall);
    UChar fd, offset, directory, path, flags;
    UChar out_fd, out_offset; /* of a copy */
    Direction direction;
    IoMetric metric;
    IoMetric failure; /* 0 if it is not counted */
    PathLookup lookup;
} SyscallInfo;

struct Syscall {
    const SyscallInfo *info;
    const UWord *arguments;
    UWord result;
    Call call;
    Description *description, *out_description;
};

static Syscall *in_progress; /* by ThreadId */

static UWord argument(const Syscall *syscall, UChar number, UWord otherwise)
{
    return number != 0 ? syscall->arguments[number - 1] : otherwise;
}

static Int fd_of(const Syscall *syscall)
{
    return (Int)argument(syscall, syscall->info->fd, -1);
}

static void accessed(const Syscall *syscall)
{
    const SyscallInfo *info = syscall->info;
    Description *description = syscall->description;
    ULong offset = argument(syscall, info->offset, AT_OWN_OFFSET);
    Bool asks_to_append = (argument(syscall, info->flags, 0) & WRITE_APPENDS) != 0;
    struct vg_stat status;

    if (description && asks_to_append)
        description->private_until = 0;
    /* Linux appends whatever offset it is given. */
    if (description && info->direction == IO_WRITE && offset != AT_OWN_OFFSET &&
        (description->appends || asks_to_append) && VG_(fstat)(fd_of(syscall), &status) == 0 &&
        (ULong)status.size >= syscall->result)
        offset = status.size - syscall->result;
    recorder_access(&syscall->call, description, fd_of(syscall), info->direction, offset,
                    syscall->result);
}

/* The kernel has moved the offset that the argument points to. */
static ULong offset_behind(const Syscall *syscall, UChar number)
{
    Addr pointer = argument(syscall, number, 0);
    ULong offset;

    return pointer != 0 && guest_read(&offset, pointer, sizeof offset) ? offset - syscall->result
                                                                       : AT_OWN_OFFSET;
}

static void copied(const Syscall *syscall)
{
    const SyscallInfo *info = syscall->info;
    Call half = syscall->call;

    half.duration /= 2;
    recorder_access(&half, syscall->description, fd_of(syscall), IO_READ,
                    offset_behind(syscall, info->offset), syscall->result);
    half.began += half.duration;
    recorder_access(&half, syscall->out_description, (Int)argument(syscall, info->out_fd, 0),
                    IO_WRITE, offset_behind(syscall, info->out_offset), syscall->result);
}

static void count_descriptor(const Syscall *syscall, Int fd, ULong bytes_mapped)
{
    Description *description = syscall->call.is_in_scope ? descriptor_hold(fd) : NULL;

    if (description)
        recorder_count(&syscall->call, descriptor_name(description, fd), syscall->info->metric,
                       bytes_mapped);
    descriptor_release(description);
}

/* False if the call has no path. */
static Bool count_path(const Syscall *syscall, IoMetric metric, PathLookup lookup)
{
    const SyscallInfo *info = syscall->info;
    const HChar *path = path_at((Int)argument(syscall, info->directory, AT_FDCWD),
                                argument(syscall, info->path, 0), lookup);

    if (path)
        recorder_count(&syscall->call, files_find(path), metric, 0);
    return path != NULL;
}

static void used_descriptor(const Syscall *syscall)
{
    count_descriptor(syscall, fd_of(syscall), 0);
}

static void opened(const Syscall *syscall)
{
    Int fd = (Int)syscall->result;

    /* Flags that are not an argument are asked of the kernel, as for one that was inherited. */
    descriptors_closed(fd, fd);
    if (syscall->info->flags != 0)
        descriptor_opened(fd, argument(syscall, syscall->info->flags, 0));
    count_descriptor(syscall, fd, 0);
}

static void examined(const Syscall *syscall)
{
    const SyscallInfo *info = syscall->info;
    Bool of_link = (argument(syscall, info->flags, 0) & AT_SYMLINK_NOFOLLOW) != 0;
    Int directory = (Int)argument(syscall, info->directory, AT_FDCWD);

    if (!syscall->call.is_in_scope ||
        count_path(syscall, IO_STATS, of_link ? PATH_OF_LINK : info->lookup))
        return;
    /* An empty path means the descriptor itself, which is how the C library does fstat. */
    if (directory == AT_FDCWD)
        recorder_count(&syscall->call, files_find(path_of_descriptor(directory, False)), IO_STATS,
                       0);
    else
        count_descriptor(syscall, directory, 0);
}

static void renamed(const Syscall *syscall)
{
    if (syscall->call.is_in_scope)
        count_path(syscall, IO_RENAMES, PATH_GONE);
    /* Any open file may now have another name. */
    files_generation++;
}

static void moved_offset(const Syscall *syscall)
{
    if (syscall->description)
        syscall->description->offset = syscall->result;
    used_descriptor(syscall);
}

static void mapped(const Syscall *syscall)
{
    Syscall untimed = *syscall;

    /* The core reads a library's debug information within this call, which can take seconds. */
    untimed.call.duration = 0;
    if (!(syscall->arguments[3] & VKI_MAP_ANONYMOUS))
        count_descriptor(&untimed, (Int)syscall->arguments[4], syscall->arguments[1]);
}

static void synced_mapping(const Syscall *syscall)
{
    const NSegment *segment = VG_(am_find_nsegment)(syscall->arguments[0]);
    const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;

    if (path && syscall->call.is_in_scope)
        recorder_count(&syscall->call, files_find(path), IO_SYNCS, 0);
}

static void duplicated(const Syscall *syscall)
{
    descriptor_duplicated(fd_of(syscall), (Int)syscall->result);
}

static void used_fcntl(const Syscall *syscall)
{
    UInt command = syscall->arguments[1];

    if (command == VKI_F_DUPFD || command == VKI_F_DUPFD_CLOEXEC)
        duplicated(syscall);
    else if (command == VKI_F_SETFL && syscall->description)
        syscall->description->appends = (syscall->arguments[2] & VKI_O_APPEND) != 0;
}

#define READ(...)                                            \
    {                                                        \
        accessed, .fd = 1, .direction = IO_READ, __VA_ARGS__ \
    }
#define WRITE(...)                                            \
    {                                                         \
        accessed, .fd = 1, .direction = IO_WRITE, __VA_ARGS__ \
    }
#define OPEN(...)                                                           \
    {                                                                       \
        opened, .metric = IO_OPENS, .failure = IO_FAILED_OPENS, __VA_ARGS__ \
    }
#define STAT(...)                                                             \
    {                                                                         \
        examined, .metric = IO_STATS, .failure = IO_FAILED_STATS, __VA_ARGS__ \
    }

static const SyscallInfo syscall_infos[] = {
    [__NR_read] = READ(),
    [__NR_readv] = READ(),
    [__NR_pread64] = READ(.offset = 4),
    [__NR_preadv] = READ(.offset = 4),
    [__NR_preadv2] = READ(.offset = 4),
    [__NR_write] = WRITE(),
    [__NR_writev] = WRITE(),
    [__NR_pwrite64] = WRITE(.offset = 4),
    [__NR_pwritev] = WRITE(.offset = 4),
    [NUMBER_OF_PWRITEV2] = WRITE(.offset = 4, .flags = 6),
    [__NR_sendfile] = {copied, .out_fd = 1, .fd = 2, .offset = 3},
    [__NR_copy_file_range] = {copied, .fd = 1, .offset = 2, .out_fd = 3, .out_offset = 4},
    [__NR_splice] = {copied, .fd = 1, .offset = 2, .out_fd = 3, .out_offset = 4},

    [__NR_open] = OPEN(.path = 1, .flags = 2),
    [__NR_creat] = OPEN(.path = 1),
    [__NR_openat] = OPEN(.directory = 1, .path = 2, .flags = 3),
    [NUMBER_OF_OPENAT2] = OPEN(.directory = 1, .path = 2),
    [__NR_stat] = STAT(.path = 1),
    [__NR_lstat] = STAT(.path = 1, .lookup = PATH_OF_LINK),
    [__NR_newfstatat] = STAT(.directory = 1, .path = 2, .flags = 4),
    [__NR_statx] = STAT(.directory = 1, .path = 2, .flags = 3),
    [__NR_rename] = {renamed, .path = 1},
    [__NR_renameat] = {renamed, .directory = 1, .path = 2},
    [__NR_renameat2] = {renamed, .directory = 1, .path = 2},

    [__NR_fstat] = {used_descriptor, .fd = 1, .metric = IO_STATS},
    [__NR_fsync] = {used_descriptor, .fd = 1, .metric = IO_SYNCS},
    [__NR_fdatasync] = {used_descriptor, .fd = 1, .metric = IO_SYNCS},
    [__NR_sync_file_range] = {used_descriptor, .fd = 1, .metric = IO_SYNCS},
    [__NR_msync] = {.succeeded = synced_mapping},
    [__NR_lseek] = {moved_offset, .fd = 1, .metric = IO_SEEKS},
    [__NR_mmap] = {mapped, .metric = IO_MMAPS},
    [__NR_dup] = {duplicated, .fd = 1},
    [__NR_dup2] = {duplicated, .fd = 1},
    [__NR_dup3] = {duplicated, .fd = 1},
    [__NR_fcntl] = {used_fcntl, .fd = 1},
};

/* A call that a signal restarts begins twice and ends once. */
static void reset(Syscall *syscall)
{
    descriptor_release(syscall->description);
    descriptor_release(syscall->out_description);
    syscall->description = syscall->out_description = NULL;
    syscall->info = NULL;
}

static Description *hold(const Syscall *syscall, UChar number)
{
    return number != 0 ? descriptor_hold((Int)argument(syscall, number, 0)) : NULL;
}

void io_before_syscall(UInt number, const UWord *arguments)
{
    if (UNLIKELY(!in_progress))
        in_progress = limits_table_by_thread(sizeof *in_progress);

    Syscall *syscall = &in_progress[thread_running->tid];
    if (UNLIKELY(syscall->info != NULL))
        reset(syscall);

    /* Before, since another thread may be given the number while this one waits. */
    if (number == __NR_close)
        descriptors_closed(arguments[0], arguments[0]);
    else if (number == __NR_close_range && !(arguments[2] & CLOSE_ONLY_ON_EXEC))
        descriptors_closed(arguments[0], arguments[1]);
    if (number >= sizeof syscall_infos / sizeof syscall_infos[0] ||
        !syscall_infos[number].succeeded)
        return;

    syscall->info = &syscall_infos[number];
    syscall->arguments = arguments;
    syscall->description = hold(syscall, syscall->info->fd);
    syscall->out_description = hold(syscall, syscall->info->out_fd);
    syscall->call.is_in_scope = recorder_find_owner(&syscall->call.owner);
    syscall->call.began = io_clock_now();
}

void io_after_syscall(const UWord *arguments, SysRes result)
{
    Syscall *syscall = in_progress ? &in_progress[thread_running->tid] : NULL;

    if (!syscall || !syscall->info)
        return;

    syscall->call.duration = io_clock_since(syscall->call.began);
    syscall->arguments = arguments;
    syscall->result = sr_Res(result);
    if (!sr_isError(result))
        syscall->info->succeeded(syscall);
    else if (syscall->info->failure != 0 && syscall->call.is_in_scope)
        count_path(syscall, syscall->info->failure, PATH_GONE);
    reset(syscall);
}
