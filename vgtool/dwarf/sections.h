/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The DWARF sections of one file. The file is mapped, so only the pages that are used are read, it
 * takes no descriptor, and it may be deleted. Use these inside core_try_reading(). */
#ifndef ALGPROF_VGTOOL_DWARF_SECTIONS_H
#define ALGPROF_VGTOOL_DWARF_SECTIONS_H

#include "vgtool/dwarf/bytes.h"

typedef enum {
    SECTION_INFO,
    SECTION_ABBREV,
    SECTION_STR,
    SECTION_STR_OFFSETS,
    SECTION_ADDR,
    SECTION_RANGES,
    SECTION_RNGLISTS,
    SECTION_LINE,
    SECTION_LINE_STR,
    SECTION_COUNT,
} SectionKind;

typedef struct {
    Bytes stored;
    UInt compression; /* an ELFCOMPRESS_ value, or 0 */
    SizeT size;       /* once it is expanded */
    UChar *expanded;  /* NULL until it is needed */
} Section;

/* Zeroed Sections are all empty. */
typedef struct {
    Bytes mapping; /* empty if the file's contents are another's to unmap */
    Section of_kind[SECTION_COUNT];
} Sections;

/* While the core is reading `image`, which may be NULL. */
void sections_open(Sections *sections, DiImage *image);
/* Empty if the file has no such section. */
Bytes sections_get(Sections *sections, SectionKind kind);
void sections_close(Sections *sections);

#endif
