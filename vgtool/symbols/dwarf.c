/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/dwarf.h"

#include "dumps/format.h"
#include "vgtool/core/core.h"
#include "vgtool/journal/journal.h"
#include "vgtool/symbols/inlining.h"

#include <elf.h>

/* The core reads not even the symbols of a file that has a section which it cannot decompress. So
 * it is shown an empty section at offset 0 instead. */
static void hide_unreadable_section(void *bytes, DiImage *image, ULong offset, SizeT size)
{
    Elf64_Shdr *section = bytes;
    Elf64_Ehdr file;
    Elf64_Chdr compression;

    if (size != sizeof *section || section->sh_type != SHT_PROGBITS ||
        !(section->sh_flags & SHF_COMPRESSED))
        return;
    core_read_image(&file, image, 0, sizeof file);
    if (offset - file.e_shoff >= file.e_shnum * size)
        return;
    core_read_image(&compression, image, section->sh_offset, sizeof compression);
    if (!core_can_expand(compression.ch_type))
        section->sh_flags = section->sh_offset = section->sh_size = 0;
}

static Bool is_hidden(DiSlice section)
{
    return section.image && section.offset == 0;
}

static void add_object(const DebugInfo *object, LineSections sections)
{
    if (is_hidden(sections.info) || is_hidden(sections.abbreviations) ||
        is_hidden(sections.lines) || is_hidden(sections.strings) ||
        is_hidden(sections.other_strings) || is_hidden(sections.line_strings))
        journal_warn(
            FORMAT_UNREAD_DEBUG_INFORMATION
            "%s: it is compressed with zstd, so the code has no lines; link with "
            "-Wl,--compress-debug-sections=zlib, or convert it with objcopy and that option",
            VG_(DebugInfo_get_filename)(object));
    else
        source_add(object, &sections);
}

static void discard_object(const DebugInfo *object)
{
    Source *source = source_take(object);

    if (source) {
        inlining_forget(source);
        source_free(source);
    }
}

void dwarf_init(void)
{
    static const CoreDwarf hooks = {hide_unreadable_section, add_object, discard_object,
                                    position_at};

    core_dwarf = &hooks;
    inlining_is_read = core_take_inline_option();
}
