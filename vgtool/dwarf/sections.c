/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/dwarf/sections.h"

#include "vgtool/base/memory.h"

#include "pub_tool_libcfile.h"

#include <elf.h>

/* Each follows ".debug_". */
static const HChar *const names[SECTION_COUNT] = {
    "info", "abbrev", "str", "str_offsets", "addr", "ranges", "rnglists", "line", "line_str",
};

static Bytes map_file(const HChar *path)
{
    Int fd = VG_(fd_open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);
    struct vg_stat status;
    const UChar *start = NULL;

    if (VG_(fstat)(fd, &status) == 0)
        start = (const UChar *)core_map_file(fd, status.size);
    VG_(close)(fd);
    return (Bytes){start, start ? start + status.size : NULL};
}

#define TAKE(Type, from) (*(const Type *)take_bytes(from, sizeof(Type)).at)

static Bytes contents_of(Bytes file, Elf64_Shdr header)
{
    Bytes rest = bytes_from(file, header.sh_offset);

    return take_bytes(&rest, header.sh_size);
}

static Section describe(Bytes stored, Bool is_compressed, Bool is_zdebug)
{
    Section section = {.stored = stored};

    if (is_compressed) {
        Elf64_Chdr header = TAKE(Elf64_Chdr, &section.stored);
        section.compression = header.ch_type;
        section.size = header.ch_size;
    } else if (is_zdebug) {
        take_bytes(&section.stored, sizeof "ZLIB" - 1);
        section.compression = ELFCOMPRESS_ZLIB;
        section.size = __builtin_bswap64(take_number(&section.stored, 8));
    }
    return section;
}

static void find_sections(Sections *sections, Bytes file)
{
    Bytes start = file;
    Elf64_Ehdr elf = TAKE(Elf64_Ehdr, &start);
    Bytes headers = bytes_from(file, elf.e_shoff);
    Bytes names_header = bytes_from(headers, elf.e_shstrndx * sizeof(Elf64_Shdr));
    Bytes all_names = contents_of(file, TAKE(Elf64_Shdr, &names_header));

    for (UInt i = 0; i < elf.e_shnum; i++) {
        Elf64_Shdr header = TAKE(Elf64_Shdr, &headers);
        Bytes at_name = bytes_from(all_names, header.sh_name);
        const HChar *name = take_string(&at_name);
        Bool is_zdebug = VG_(strncmp)(name, ".zdebug_", 8) == 0;
        if (header.sh_type == SHT_NOBITS || (!is_zdebug && VG_(strncmp)(name, ".debug_", 7) != 0))
            continue;
        for (SectionKind kind = 0; kind < SECTION_COUNT; kind++)
            if (VG_(strcmp)(VG_(strchr)(name, '_') + 1, names[kind]) == 0)
                sections->of_kind[kind] = describe(
                    contents_of(file, header), (header.sh_flags & SHF_COMPRESSED) != 0, is_zdebug);
    }
}

void sections_open(Sections *sections, DiImage *image)
{
    ObjectFile file = core_file_of_image(image);

    if (file.contents) {
        find_sections(sections, (Bytes){file.contents, file.contents + file.size});
    } else if (file.path) {
        sections->mapping = map_file(file.path);
        find_sections(sections, sections->mapping);
    }
}

Bytes sections_get(Sections *sections, SectionKind kind)
{
    Section *section = &sections->of_kind[kind];

    if (section->compression == 0)
        return section->stored;
    if (!section->expanded) {
        section->expanded = memory_untouched(section->size);
        if (!section->expanded || !core_expand(section->expanded, section->size, section->stored.at,
                                               bytes_size(section->stored), section->compression))
            core_give_up_reading();
    }
    return (Bytes){section->expanded, section->expanded + section->size};
}

static void unmap(const UChar *start, SizeT size)
{
    if (start)
        VG_(am_munmap_valgrind)((Addr)start, VG_PGROUNDUP(size));
}

void sections_close(Sections *sections)
{
    for (SectionKind kind = 0; kind < SECTION_COUNT; kind++)
        unmap(sections->of_kind[kind].expanded, sections->of_kind[kind].size);
    unmap(sections->mapping.at, bytes_size(sections->mapping));
}
