/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/objects.h"

#include "vgtool/base/guest.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

#include <elf.h>

/* An ELF file's first segment lies no further than this below its code. */
#define MOST_SEGMENTS_BELOW_CODE 8

static Object *objects; /* the most recently used first */
static Object generated_code;

static Addr find_elf_header(const NSegment *code)
{
    const NSegment *segment = code;

    for (UInt i = 0; segment && i < MOST_SEGMENTS_BELOW_CODE; i++) {
        if (segment->kind == SkFileC && segment->offset == 0 && segment->dev == code->dev &&
            segment->ino == code->ino)
            return segment->start;
        segment = VG_(am_find_nsegment)(segment->start - 1);
    }
    return 0;
}

static void read_program_headers(Object *object, const NSegment *code, Addr address)
{
    Addr header_address = find_elf_header(code);
    ULong offset = code->offset + (address - code->start);
    Bool loaded = False;
    Addr eh_frame_header = 0;
    Elf64_Ehdr header;
    Elf64_Phdr part;

    if (!guest_read(&header, header_address, sizeof header) ||
        VG_(memcmp)(header.e_ident, ELFMAG, SELFMAG) != 0)
        return;
    object->is_elf = True;
    for (UInt i = 0; i < header.e_phnum; i++) {
        if (!guest_read(&part, header_address + header.e_phoff + i * sizeof part, sizeof part))
            return;
        if (part.p_type == PT_LOAD && offset - part.p_offset < part.p_filesz) {
            object->bias = address - (part.p_vaddr + (offset - part.p_offset));
            loaded = True;
        } else if (part.p_type == PT_GNU_EH_FRAME) {
            eh_frame_header = part.p_vaddr;
        }
    }
    if (loaded && eh_frame_header != 0)
        object->eh_frame_header = object->bias + eh_frame_header;
}

static Object *object_new(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *path = segment && segment->hasX ? VG_(am_get_filename)(segment) : NULL;

    if (!path)
        return NULL;

    Object *object = VG_(calloc)("algprof.object", 1, sizeof *object);
    object->start = segment->start;
    object->end = segment->end + 1;
    read_program_headers(object, segment, address);
    object->path = name_of(path);
    return object;
}

static Object **link_to(Addr start, SizeT size)
{
    Object **link = &objects;

    while (*link && !(start < (*link)->end && (*link)->start < start + size))
        link = &(*link)->next;
    return link;
}

Bool object_exists_in(Addr start, SizeT size)
{
    return *link_to(start, size) != NULL;
}

Object *object_take(Addr start, SizeT size)
{
    Object **link = link_to(start, size);
    Object *object = *link;

    if (object)
        *link = object->next;
    return object;
}

Object *object_at(Addr address)
{
    Object *object = object_take(address, 1);

    if (!object)
        object = object_new(address);
    if (!object) {
        if (generated_code.path == 0)
            generated_code.path = name_unknown();
        return &generated_code;
    }
    object->next = objects;
    objects = object;
    return object;
}

void object_free(Object *object)
{
    map_free_with_values(&object->ranges);
    map_free_with_values(&object->places);
    map_free(&object->blocks);
    map_free(&object->exit_counts);
    map_free(&object->allocators);
    VG_(free)(object);
}
