/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/sources.h"

#include "dumps/format.h"
#include "vgtool/dwarf/line_table.h"
#include "vgtool/journal/journal.h"

static Source *sources; /* the most recently used first */

/* The arguments and the result of what core_try_reading() calls. */
static struct {
    Source *source;
    const LineSections *sections;
    Addr address; /* in the file */
    Position position;
} reading;

void source_warn(Source *source, const HChar *what)
{
    if (!source->has_warned)
        journal_warn(FORMAT_UNREAD_DEBUG_INFORMATION "%s: %s",
                     VG_(DebugInfo_get_filename)(source->object), what);
    source->has_warned = True;
}

void source_read(Source *source, void (*read)(void))
{
    if (core_try_reading(read))
        return;
    source->is_damaged = True;
    source_warn(source, "it is damaged or was overwritten, so lines or inlined calls are missing; "
                        "build it again");
}

static void open_files(void)
{
    sections_open(&reading.source->file.sections, reading.sections->info.image);
    sections_open(&reading.source->supplement.sections, reading.sections->other_strings.image);
}

void source_add(const DebugInfo *object, const LineSections *sections)
{
    Source *source = VG_(malloc)("algprof.source", sizeof *source);
    Addr bias = VG_(DebugInfo_get_text_bias)(object);
    Addr start = VG_(DebugInfo_get_text_avma)(object) - bias;

    *source = (Source){.object = object, .bias = bias, .next = sources};
    source->file.supplement = &source->supplement;
    source->file.code_start = start;
    source->file.code_end = start + VG_(DebugInfo_get_text_size)(object);
    sources = source;
    reading = (__typeof__(reading)){.source = source, .sections = sections};
    source_read(source, open_files);
}

Source *source_take(const DebugInfo *object)
{
    Source **link = &sources;

    while (*link && (*link)->object != object)
        link = &(*link)->next;

    Source *source = *link;
    if (source)
        *link = source->next;
    return source;
}

void source_free(Source *source)
{
    debug_file_close(&source->file);
    debug_file_close(&source->supplement);
    VG_(free)(source);
}

Source *source_at(Addr address)
{
    for (Source **link = &sources; *link; link = &(*link)->next) {
        Source *source = *link;
        if (!debug_file_has_code_at(&source->file, address - source->bias))
            continue;
        *link = source->next;
        source->next = sources;
        return sources = source;
    }
    return NULL;
}

static void find_position(void)
{
    Unit *unit = unit_at(&reading.source->file, reading.address);

    if (unit)
        reading.position = line_table_find(unit, reading.address);
}

Position position_at(Addr address)
{
    Source *source = source_at(address);

    reading.position = (Position){name_unknown(), 0};
    if (source) {
        reading.source = source;
        reading.address = address - source->bias;
        source_read(source, find_position);
    }
    return reading.position;
}
