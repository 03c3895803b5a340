/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/dwarf/file_table.h"

#include "vgtool/dwarf/values.h"

/* Of the unit that is being read. */
static ARRAY_OF(Name) directories;

static void add_directory(const Unit *unit, const HChar *path)
{
    const HChar *base = value_string(unit, unit->directory);

    ARRAY_PUSH(directories) = name_of_path(base ? base : "", path);
}

static void add_file(const Unit *unit, const HChar *path, ULong directory)
{
    const HChar *base =
        directory < directories.count ? name_text(directories.items[directory]) : "";

    ARRAY_PUSH(unit->line_table->files) = name_of_path(base, path);
}

static void read_dwarf4_tables(const Unit *unit, Bytes from)
{
    const HChar *base = value_string(unit, unit->directory);

    /* Both tables count from 1. */
    ARRAY_PUSH(directories) = name_of(base ? base : ".");
    ARRAY_PUSH(unit->line_table->files) = name_unknown();
    for (const HChar *path; *(path = take_string(&from)) != '\0';)
        add_directory(unit, path);
    for (const HChar *path; *(path = take_string(&from)) != '\0';) {
        add_file(unit, path, take_leb128(&from));
        take_leb128(&from); /* its time */
        take_leb128(&from); /* its size */
    }
}

static void take_dwarf5_table(const Unit *unit, Bytes *from, Encoding encoding, Bool is_of_files)
{
    UInt field_count = take_number(from, 1);
    Bytes first_field = *from;

    for (UInt i = 0; i < 2 * field_count; i++)
        take_leb128(from);
    for (ULong rows = take_leb128(from); rows != 0; rows--) {
        Bytes fields = first_field;
        const HChar *path = NULL;
        ULong directory = 0;
        for (UInt i = 0; i < field_count; i++) {
            ULong content = take_leb128(&fields);
            Value value = take_value(from, take_leb128(&fields), encoding);
            if (content == DW_LNCT_path)
                path = value_string(unit, value);
            else if (content == DW_LNCT_directory_index)
                directory = value.number;
        }
        if (!path)
            core_give_up_reading();
        if (is_of_files)
            add_file(unit, path, directory);
        else
            add_directory(unit, path);
    }
}

void file_table_read(const Unit *unit, Bytes from, Encoding encoding)
{
    directories.count = 0;
    if (encoding.version < 5) {
        read_dwarf4_tables(unit, from);
    } else {
        take_dwarf5_table(unit, &from, encoding, False);
        take_dwarf5_table(unit, &from, encoding, True);
    }
}
