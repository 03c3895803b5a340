/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/symbols.h"

#include "vgtool/base/guest.h"
#include "vgtool/base/memory.h"
#include "vgtool/base/names.h"
#include "vgtool/base/text.h"

#include "pub_tool_libcfile.h"

#include <elf.h>

typedef enum {
    READ_NOTHING,
    READ_NAMES,
    READ_ALL,
} Depth;

typedef struct File {
    ULong device, inode;
    Name path;
    ARRAY_OF(Mapping) mappings;
    /* All of it, mapped for the tool, since it may be deleted or replaced before it is read. */
    Addr contents;
    SizeT size;
    Depth depth;
    const DebugInfo *object;
    struct File *next;
} File;

static File *files;

static File *file_of(const NSegment *segment)
{
    File *file = segment && (segment->kind & (SkFileC | SkFileV)) ? files : NULL;

    while (file && (file->inode != segment->ino || file->device != segment->dev))
        file = file->next;
    return file;
}

static Bool begins_object(const NSegment *segment)
{
    return segment->offset == 0 && segment->hasR &&
           (segment->kind == SkFileV || guest_readable(segment->start, SELFMAG)) &&
           VG_(memcmp)((const void *)segment->start, ELFMAG, SELFMAG) == 0;
}

static void keep_contents(File *file, Int job_fd)
{
    Int fd = job_fd >= 0 ? job_fd : VG_(fd_open)(name_text(file->path), VKI_O_RDONLY, 0);
    struct vg_stat status;

    if (VG_(fstat)(fd, &status) == 0) {
        file->size = status.size;
        file->contents = core_map_file(fd, file->size);
    }
    if (fd != job_fd)
        VG_(close)(fd);
}

void symbols_mapped(const NSegment *segment, Int fd)
{
    const HChar *path = VG_(am_get_filename)(segment);
    File *file = file_of(segment);

    /* Only a regular file is safe to look into. */
    struct vg_stat status;
    if (!file && path && !sr_isError(VG_(stat)(path, &status)) && VKI_S_ISREG(status.mode) &&
        begins_object(segment)) {
        file = VG_(malloc)("algprof.file", sizeof *file);
        *file = (File){segment->dev, segment->ino, name_of(path), .next = files};
        files = file;
    }
    if (!file)
        return;
    ARRAY_PUSH(file->mappings) = (Mapping){*segment, fd >= 0};
    if (segment->hasX && segment->kind == SkFileC && file->contents == 0)
        keep_contents(file, fd);
}

/* False if the file is no longer loaded. */
static Bool remove_mappings(File *file, Addr start, SizeT size)
{
    UWord kept = 0;

    for (UWord i = 0; i < file->mappings.count; i++) {
        const Mapping *mapping = &file->mappings.items[i];
        if (mapping->segment.start - start >= size)
            file->mappings.items[kept++] = *mapping;
        else if (mapping->segment.hasX)
            return False;
    }
    file->mappings.count = kept;
    return kept != 0;
}

void symbols_unmapped(Addr start, SizeT size)
{
    for (File **link = &files; *link;) {
        File *file = *link;
        if (remove_mappings(file, start, size)) {
            link = &file->next;
            continue;
        }
        *link = file->next;
        if (file->contents != 0)
            VG_(am_munmap_valgrind)(file->contents, VG_PGROUNDUP(file->size));
        ARRAY_FREE(file->mappings);
        VG_(free)(file);
    }
}

static Bool is_in_place(const File *file)
{
    Int fd = VG_(fd_open)(name_text(file->path), VKI_O_RDONLY | VKI_O_NONBLOCK, 0);
    struct vg_stat status;
    Bool is_same =
        VG_(fstat)(fd, &status) == 0 && status.ino == file->inode && status.dev == file->device;

    VG_(close)(fd);
    return is_same;
}

static const DebugInfo *read_file(const File *file)
{
    static UInt files_gone;
    ObjectFile source = {.size = file->size};
    Text path = {0};

    if (!is_in_place(file)) {
        source.contents = (const UChar *)file->contents;
        /* The core tells objects apart by their paths, and another may have this one now. */
        for (UInt bits = ++files_gone; bits != 0; bits /= 2)
            text_add(&path, bits % 2 ? "/." : "//.");
    }
    text_add(&path, name_text(file->path));
    source.path = text_string(&path);

    const DebugInfo *object = core_read_object(source, file->mappings.items, file->mappings.count,
                                               file->depth == READ_NAMES);
    text_free(&path);
    return object;
}

static const DebugInfo *read_to(Addr address, Depth depth)
{
    File *file = file_of(VG_(am_find_nsegment)(address));

    if (!file)
        return NULL;
    if (file->depth < depth) {
        if (file->object)
            core_discard_object(file->object);
        file->depth = depth;
        file->object = read_file(file);
    }
    return file->object;
}

void symbols_read(Addr address)
{
    read_to(address, READ_ALL);
}

const DebugInfo *symbols_read_names(Addr address)
{
    return read_to(address, READ_NAMES);
}
