/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is kept of a file with debug information, and of its units. */
#ifndef ALGPROF_VGTOOL_DWARF_DEBUG_FILE_H
#define ALGPROF_VGTOOL_DWARF_DEBUG_FILE_H

#include "vgtool/base/map.h"
#include "vgtool/base/names.h"
#include "vgtool/dwarf/constants.h"
#include "vgtool/dwarf/sections.h"
#include "vgtool/dwarf/spans.h"

/* What the sizes of values depend on. */
typedef struct {
    UChar version, offset_size;
} Encoding;

/* An attribute as it is stored. */
typedef struct {
    UInt form;    /* 0 if the entry lacks it */
    ULong number; /* for DW_FORM_string, its address */
} Value;

/* What the entries that have one code share. */
typedef struct {
    UInt tag;
    Bool has_children;
    Bool has_code; /* the entries have addresses */
    Int size;      /* of their attributes, or -1 if that varies */
    Bytes attributes;
} Abbreviation;

typedef struct {
    struct DebugFile *file;
    const UChar *start; /* what its references count from */
    Bytes entries;
    Encoding encoding;
    Bool is_split; /* the rest of it is in a .dwo file */
    ULong abbreviations_offset;
    /* From its first entry. */
    Value lines, directory;
    ULong low_pc, addr_base, str_offsets_base, rnglists_base;
    /* These two are NULL until they are needed. */
    struct UnitIndex *index;
    struct LineTable *line_table;
} Unit;

/* What is found by reading more of a unit than its first entry. */
typedef struct UnitIndex {
    ARRAY_OF(Abbreviation) abbreviations;
    Map by_code; /* their numbers, from 1 */
    /* Of outline.c. The values are the offsets of entries in the unit. */
    Bool has_outline;
    Spans functions; /* by address */
    Spans scopes;    /* by offset */
} UnitIndex;

/* It holds from its address up to the next one's. */
typedef struct {
    Addr address;
    Position position;
} LineRow;

/* The rows of one stretch of code, in order. */
typedef ARRAY_OF(LineRow) LineSequence;

typedef struct LineTable {
    ARRAY_OF(Name) files;
    ARRAY_OF(LineSequence) sequences;
    Spans by_address; /* their numbers, from 1 */
} LineTable;

/* A zeroed DebugFile has no units. */
typedef struct DebugFile {
    Sections sections;
    struct DebugFile *supplement; /* where dwz has moved what several files share */
    Addr code_start, code_end;    /* in the file's addresses */
    ARRAY_OF(Unit) units;
    Spans by_address; /* each value is the complement of an index in `units` */
    Bool has_units, are_units_sorted;
} DebugFile;

/* The linker gives other addresses to the code that it has dropped. */
static inline Bool debug_file_has_code_at(const DebugFile *file, Addr address)
{
    return file->code_start <= address && address < file->code_end;
}

/* The attributes that are of use. */
typedef struct {
    Value name, linkage_name;
    Value origin; /* the abstract entry or the declaration that says more */
    Value low_pc, high_pc, ranges;
    Value call_file, call_line;
} Attributes;

typedef struct {
    Unit *unit; /* NULL for no entry */
    const UChar *at;
} Entry;

#endif
