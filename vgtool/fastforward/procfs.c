/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/procfs.h"

#include "vgtool/base/arch.h"
#include "vgtool/base/guest.h"
#include "vgtool/base/text.h"
#include "vgtool/fastforward/pages.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_vkiscnums.h"

#define LARGEST_MAPS (64UL * 1024 * 1024)

/* The rest of a path in this process's own directory, or NULL. */
static const HChar *own_file(const HChar *path)
{
    HChar *rest;

    if (VG_(strncmp)(path, "/proc/", 6) != 0)
        return NULL;
    path += 6;
    if (VG_(strncmp)(path, "self/", 5) == 0 || VG_(strncmp)(path, "thread-self/", 12) == 0)
        return VG_(strchr)(path, '/') + 1;
    return VG_(strtoll10)(path, &rest) == VG_(getpid)() && *rest == '/' ? rest + 1 : NULL;
}

/* A line begins "START-END rwxp". The file that Valgrind shares with vgdb has the PID in its name,
 * which would change the counts of a job that reads this, as every Rust program does. */
static void add_corrected(Text *maps, HChar *line)
{
    const NSegment *segment = VG_(am_find_nsegment)(VG_(strtoull16)(line, NULL));
    HChar *permissions = VG_(strchr)(line, ' ');

    if (segment && permissions && VG_(strlen)(permissions) > 5) {
        if (segment->hasX)
            permissions[3] = 'x';
        if (segment->kind == SkFileV && permissions[4] == 's') {
            permissions[4] = '\0';
            text_add(maps, line);
            text_add(maps, "p 00000000 00:00 0 \n");
            return;
        }
    }
    text_add(maps, line);
    text_add_char(maps, '\n');
}

/* A job may put back the protection that it has read here, so it is given a corrected copy. */
static void replace_maps(Int fd)
{
    Int copy = (Int)ARCH_SYSCALL(__NR_memfd_create, (UWord) "algprof_maps", 0);
    Word flags = ARCH_SYSCALL(__NR_fcntl, fd, VKI_F_GETFD);
    Text real = {0};
    Text maps = {0};

    if (copy >= 0 && text_read(&real, fd, LARGEST_MAPS) == 0) {
        for (HChar *line = (HChar *)text_string(&real), *end; (end = VG_(strchr)(line, '\n'));
             line = end + 1) {
            *end = '\0';
            add_corrected(&maps, line);
        }
        if (text_write(&maps, copy) == 0 && !sr_isError(VG_(dup2)(copy, fd)))
            ARCH_SYSCALL(__NR_fcntl, fd, VKI_F_SETFD, flags);
    }
    VG_(lseek)(fd, 0, VKI_SEEK_SET);
    VG_(close)(copy);
    text_free(&real);
    text_free(&maps);
}

static Bool is_own_file(Addr path_address, const HChar *wanted)
{
    HChar path[sizeof "/proc/thread-self/maps"];
    const HChar *name = guest_read_string(path, sizeof path, path_address) == GUEST_STRING_WHOLE
                            ? own_file(path)
                            : NULL;

    return name && VG_(strcmp)(name, wanted) == 0;
}

void procfs_correct_maps(Addr path_address, Int fd)
{
    if (is_own_file(path_address, "maps"))
        replace_maps(fd);
}

void procfs_opened(Addr path_address, Int fd)
{
    if (is_own_file(path_address, "mem"))
        pages_stop_patching();
}
