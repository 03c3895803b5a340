/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The layouts are those of the Linux Standard Base, in the encodings that linkers write. */
#include "vgtool/symbols/eh_frame.h"

#include "vgtool/base/guest.h"

enum {
    DW_EH_PE_udata4 = 0x03,
    DW_EH_PE_sdata4 = 0x0b,
    DW_EH_PE_pcrel = 0x10,
    DW_EH_PE_datarel = 0x30,

    DW_CFA_def_cfa = 0x0c,
    DW_CFA_def_cfa_offset = 0x0e,
    DW_CFA_def_cfa_expression = 0x0f,
};

typedef struct {
    UChar version, frame_encoding, count_encoding, table_encoding;
    Int frame;
    UInt count;
} Header;

typedef struct {
    Int start, description; /* from the header */
} TableEntry;

typedef struct {
    UInt length, common_information;
    Int start; /* from this field */
    UInt size;
    UChar augmentation_size;
} Description;

/* Returns how many entries it has; 0 if it cannot be read. */
static UInt find_table(Addr header_address, const TableEntry **table)
{
    Header header;

    if (!guest_read(&header, header_address, sizeof header) || header.version != 1 ||
        header.frame_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
        header.count_encoding != DW_EH_PE_udata4 ||
        header.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
        !guest_mapped(header_address + sizeof header, header.count * sizeof(TableEntry)))
        return 0;
    *table = (const TableEntry *)(header_address + sizeof header);
    return header.count;
}

Addr eh_frame_start(Addr header, UInt index)
{
    const TableEntry *table = NULL;

    return index < find_table(header, &table) ? header + table[index].start : 0;
}

static const TableEntry *last_entry_from(Addr header_address, Addr address)
{
    const TableEntry *table = NULL;
    UInt low = 0;
    UInt high = find_table(header_address, &table);

    while (low < high) {
        UInt middle = low + (high - low) / 2;
        if (header_address + table[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low == 0 ? NULL : &table[low - 1];
}

static Bool begins_with_frame(Addr address, const Description *description)
{
    UInt first = offsetof(Description, augmentation_size) + 1 + description->augmentation_size;
    UChar operation;

    return first < sizeof description->length + description->length &&
           guest_read(&operation, address + first, 1) &&
           (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_offset ||
            operation == DW_CFA_def_cfa_expression);
}

Bool eh_frame_find(Addr header, Addr address, CodeRange *range)
{
    const TableEntry *entry = last_entry_from(header, address);
    Description description;

    if (!entry)
        return False;
    Addr at = header + entry->description;
    if (!guest_read(&description, at, sizeof description))
        return False;

    range->start = header + entry->start;
    range->end = range->start + description.size;
    range->is_fragment = begins_with_frame(at, &description);
    /* If the two starts agree, the description has the encoding that was assumed. */
    return at + offsetof(Description, start) + description.start == range->start &&
           address < range->end;
}
