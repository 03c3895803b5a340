/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/descriptors.h"

#include "vgtool/base/arch.h"
#include "vgtool/io/paths.h"

#include "pub_tool_libcfile.h"
#include "pub_tool_vkiscnums.h"

static ARRAY_OF(Description *) by_number;
static UWord next_fork = 1;

static void assign(Int fd, Description *description)
{
    while (by_number.count <= (UWord)fd)
        ARRAY_PUSH(by_number) = NULL;
    descriptor_release(by_number.items[fd]);
    by_number.items[fd] = description;
}

void descriptor_opened(Int fd, UWord flags)
{
    Description *description = VG_(malloc)("algprof.io.description", sizeof *description);

    *description = (Description){
        .references = 1, .appends = (flags & VKI_O_APPEND) != 0, .private_until = next_fork};
    assign(fd, description);
}

Description *descriptor_hold(Int fd)
{
    if (UNLIKELY((UWord)fd >= by_number.count || !by_number.items[fd])) {
        Word flags = ARCH_SYSCALL(__NR_fcntl, fd, VKI_F_GETFL);
        if (flags < 0)
            return NULL;
        descriptor_opened(fd, flags);
        by_number.items[fd]->private_until = 0;
    }
    by_number.items[fd]->references++;
    return by_number.items[fd];
}

void descriptor_release(Description *description)
{
    if (description && --description->references == 0)
        VG_(free)(description);
}

FileName descriptor_name(Description *description, Int fd)
{
    struct vg_stat status = {.nlink = 1};

    if (LIKELY(description->named_at == files_generation))
        return description->name;

    VG_(fstat)(fd, &status);
    Bool has_offsets = VKI_S_ISREG(status.mode) || VKI_S_ISBLK(status.mode);
    description->block_size = has_offsets ? status.blksize : 0;
    description->name = files_find(path_of_descriptor(fd, status.nlink == 0));
    description->named_at = files_generation;

    /* What happened before the file had a record still tells whether the next access follows. */
    Sequence *sequence = &description->name.file->sequence;
    if (!sequence->has_accessed[IO_READ] && !sequence->has_accessed[IO_WRITE])
        *sequence = description->sequence;
    return description->name;
}

ULong descriptor_advance(Description *description, Int fd, Direction direction, ULong size)
{
    Bool is_known =
        description->private_until == next_fork && !(description->appends && direction == IO_WRITE);
    Bool has_none = description->named_at != 0 && description->block_size == 0;
    Off64T offset = is_known || has_none ? -1 : VG_(lseek)(fd, 0, VKI_SEEK_CUR);

    description->offset = offset >= (Off64T)size ? (ULong)offset : description->offset + size;
    return description->offset - size;
}

void descriptor_duplicated(Int from, Int to)
{
    assign(to, descriptor_hold(from));
}

void descriptors_closed(UInt first, UInt last)
{
    for (UWord fd = first; fd <= last && fd < by_number.count; fd++)
        assign((Int)fd, NULL);
}

void descriptors_forked(void)
{
    next_fork++;
}
