/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/dwarf.h"

#include "dumps/format.h"
#include "vgtool/base/arch.h"
#include "vgtool/base/text.h"
#include "vgtool/core/core.h"
#include "vgtool/dwarf/constants.h"
#include "vgtool/journal/journal.h"
#include "vgtool/symbols/inlining.h"

#include "pub_tool_debuginfo.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_vkiscnums.h"
#include "valgrind.h"

#include <elf.h>

/* The skeleton units of -gsplit-dwarf, and the indexed forms that clang uses. */
#define CORE_READS_ALL_UNITS (__VALGRIND_MAJOR__ > 3 || __VALGRIND_MINOR__ >= 20)

/* Compression. */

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

/* Units. */

/* Each of these moves the slice's offset on. */

static ULong take_number(DiSlice *from, UInt size)
{
    ULong number = 0;

    if (size != 0)
        core_read_image(&number, from->image, from->offset, size);
    from->offset += size;
    return number;
}

static ULong take_leb128(DiSlice *from)
{
    ULong number = 0;

    for (ULong byte = 0x80, shift = 0; byte & 0x80; shift += 7) {
        byte = take_number(from, 1);
        number |= (byte & 0x7f) << shift % 64;
    }
    return number;
}

/* The forms that compilers use in a unit's first entry, with 32-bit offsets. */
static ULong take_value(DiSlice *from, ULong form)
{
    static const UChar sizes[] = {
        [0x01] = 8,                                                 /* addr */
        [0x05] = 2, [0x06] = 4, [0x07] = 8, [0x0b] = 1, [0x0c] = 1, /* data and flag */
        [0x0e] = 4, [0x17] = 4, [0x1f] = 4,                         /* offsets */
        [0x25] = 1, [0x26] = 2, [0x27] = 3, [0x28] = 4,             /* strx */
        [0x29] = 1, [0x2a] = 2, [0x2b] = 3, [0x2c] = 4,             /* addrx */
    };

    if (form == 0x08) /* string */
        while (take_number(from, 1) != 0)
            continue;
    if (form == 0x0f || form == 0x1a || form == 0x1b || form == 0x23) /* udata, and indices */
        return take_leb128(from);
    return take_number(from, form < sizeof sizes ? sizes[form] : 0);
}

/* What the first entry of a unit in .debug_info says. */
typedef struct {
    DiSlice slice;
    Bool is_too_new; /* for a core that does not read all units */
    Bool has_lines;
    UInt lines;
} Unit;

static void take_attributes(Unit *unit, DiSlice *entry, DiSlice *abbreviation)
{
    for (ULong name; (name = take_leb128(abbreviation)) != 0;) {
        ULong form = take_leb128(abbreviation);
        ULong value =
            form == DW_FORM_implicit_const ? take_leb128(abbreviation) : take_value(entry, form);
        unit->is_too_new |= name == DW_AT_str_offsets_base;
        unit->has_lines |= name == DW_AT_stmt_list;
        if (name == DW_AT_stmt_list)
            unit->lines = value;
    }
    take_leb128(abbreviation);
}

static Unit examine_unit(DiSlice at, DiSlice abbreviation)
{
    Unit unit = {.slice = at};
    ULong length = take_number(&at, 4);

    /* 64-bit DWARF is left to the core. */
    if (length == 0xffffffff) {
        unit.slice.size = 12 + take_number(&at, 8);
        return unit;
    }
    unit.slice.size = 4 + length;
    if (length == 0)
        return unit;

    Bool is_dwarf5 = take_number(&at, 2) >= 5;
    UInt type = is_dwarf5 ? take_number(&at, 2) & 0xff : DW_UT_compile;
    if (type != DW_UT_compile && type != DW_UT_skeleton)
        return unit;
    abbreviation.offset += take_number(&at, 4);
    unit.is_too_new = type == DW_UT_skeleton;
    at.offset += !is_dwarf5 ? 1 : type == DW_UT_skeleton ? 8 : 0;

    /* The entry's abbreviation is nearly always the first. */
    ULong code = take_leb128(&at);
    for (ULong found; (found = take_leb128(&abbreviation)) != 0;) {
        take_leb128(&abbreviation);
        abbreviation.offset++;
        if (found == code) {
            take_attributes(&unit, &at, &abbreviation);
            break;
        }
        for (ULong form = 1; form != 0;) {
            take_leb128(&abbreviation);
            if ((form = take_leb128(&abbreviation)) == DW_FORM_implicit_const)
                take_leb128(&abbreviation);
        }
    }
    return unit;
}

/* Substitutes for units that the core cannot read. All that the core needs of a unit is where its
 * lines and its directory are. */

/* clang-format off */
static const UChar substitute_abbreviations[] = {
    1, DW_TAG_compile_unit, 0, DW_AT_stmt_list, DW_FORM_sec_offset,
                               DW_AT_comp_dir, DW_FORM_line_strp, 0, 0,
    2, DW_TAG_compile_unit, 0, DW_AT_stmt_list, DW_FORM_sec_offset, 0, 0,
    0};
/* clang-format on */

static void add_number(Text *text, UInt number, UInt size)
{
    for (UInt i = 0; i < size; i++)
        text_add_char(text, (UChar)(number >> 8 * i));
}

/* In DWARF 5 the first directory of the lines is the unit's. False if it is in another form. */
static Bool find_directory(DiSlice lines, UInt *directory)
{
    lines.offset += 4;
    if (take_number(&lines, 2) < 5)
        return False;
    lines.offset += 11;

    UInt first_special_opcode = take_number(&lines, 1);
    lines.offset += first_special_opcode - 1;
    /* One field, which is the path. */
    if (take_number(&lines, 3) != (1 | 1 << 8 | DW_FORM_line_strp << 16) || !take_leb128(&lines))
        return False;
    *directory = take_number(&lines, 4);
    return True;
}

static void add_substitute(Text *units, const Unit *unit, DiSlice lines)
{
    UInt directory = 0;

    lines.offset += unit->lines;
    Bool has_directory = find_directory(lines, &directory);
    add_number(units, 16, 4); /* its length */
    add_number(units, 4, 2);  /* its version */
    add_number(units, 0, 4);  /* where its abbreviations are */
    add_number(units, sizeof(Addr), 1);
    add_number(units, has_directory ? 1 : 2, 1);
    add_number(units, unit->lines, 4);
    add_number(units, directory, 4);
}

/* The core reads only files. NULL if one cannot be made. */
static DiImage *image_of(Text *bytes)
{
    Int fd = (Int)ARCH_SYSCALL(__NR_memfd_create, (UWord) "algprof_dwarf", 0);
    HChar path[sizeof "/proc/self/fd/2147483647"];

    if (fd < 0)
        return NULL;
    VG_(sprintf)(path, "/proc/self/fd/%d", fd);
    DiImage *image = text_write(bytes, fd) == 0 ? core_open_image(path) : NULL;
    VG_(close)(fd);
    return image;
}

/* Reading. */

static Bool reads_inlined;

static struct {
    DebugInfo *object;
    LineSections sections;
    Bool is_too_new, has_failed;
    Text substitutes;
    DiImage *image; /* of those */
} reading;

static void warn(const DebugInfo *object, const HChar *what)
{
    journal_warn(FORMAT_UNREAD_DEBUG_INFORMATION "%s: %s", VG_(DebugInfo_get_filename)(object),
                 what);
}

static void read_substitutes(LineSections sections)
{
    ULong size = reading.substitutes.size;

    for (UInt i = 0; i < sizeof substitute_abbreviations; i++)
        text_add_char(&reading.substitutes, substitute_abbreviations[i]);
    reading.image = image_of(&reading.substitutes);
    reading.has_failed = !reading.image;
    sections.info = (DiSlice){reading.image, 0, size};
    sections.abbreviations = (DiSlice){reading.image, size, sizeof substitute_abbreviations};
    if (reading.image)
        core_read_lines(reading.object, sections);
}

static void read_units(void)
{
    LineSections sections = reading.sections;
    DiSlice next = sections.info;
    ULong end = next.offset + next.size;

    while (next.offset + 4 < end) {
        Unit unit = examine_unit(next, sections.abbreviations);
        sections.info = unit.slice;
        sections.info.size = VG_MIN(unit.slice.size, end - next.offset);
        next.offset += VG_MAX(sections.info.size, 4);
        if (CORE_READS_ALL_UNITS || !unit.is_too_new) {
            core_read_lines(reading.object, sections);
        } else if (unit.has_lines) {
            reading.is_too_new = True;
            add_substitute(&reading.substitutes, &unit, sections.lines);
        }
    }
    if (reading.is_too_new)
        read_substitutes(sections);
}

static void read_lines(DebugInfo *object, LineSections sections)
{
    reading = (__typeof__(reading)){.object = object, .sections = sections};
    if (is_hidden(sections.info) || is_hidden(sections.abbreviations) ||
        is_hidden(sections.lines) || is_hidden(sections.strings) ||
        is_hidden(sections.other_strings) || is_hidden(sections.line_strings)) {
        warn(object,
             "it is compressed with zstd, so the code has no lines; link with "
             "-Wl,--compress-debug-sections=zlib, or convert it with objcopy and that option");
        return;
    }
    if (!core_try_reading(read_units))
        reading.has_failed = True;
    if (reading.has_failed)
        warn(object, "it is damaged or too new, so lines are missing; build it again, perhaps with "
                     "-gdwarf-4");
    else if (reads_inlined)
        inlining_add_object(object, &sections);
    if (reading.image)
        core_close_image(reading.image);
    text_free(&reading.substitutes);
}

void dwarf_init(void)
{
    static const CoreDwarf hooks = {hide_unreadable_section, read_lines, inlining_remove_object};

    core_dwarf = &hooks;
    reads_inlined = core_take_inline_option();
}
