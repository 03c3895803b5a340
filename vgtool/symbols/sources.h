/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The debug information of the loaded objects. The core would read all of it as each is loaded.
 * The tool only keeps the files at hand, and reads a unit when one of its addresses is asked for.
 */
#ifndef ALGPROF_VGTOOL_SYMBOLS_SOURCES_H
#define ALGPROF_VGTOOL_SYMBOLS_SOURCES_H

#include "vgtool/core/core.h"
#include "vgtool/dwarf/debug_file.h"

#include "pub_tool_basics.h"

/* An object that has debug information. */
typedef struct Source {
    const DebugInfo *object;
    Addr bias;
    DebugFile file, supplement;
    Bool is_damaged, has_warned;
    /* For inlining.c, by the address of a function's entry. */
    Map bodies, names;
    struct Source *next;
} Source;

/* While the core has the object's files open. */
void source_add(const DebugInfo *object, const LineSections *sections);
/* Takes it out of the list. NULL if the object has no debug information. */
Source *source_take(const DebugInfo *object);
void source_free(Source *source);

/* NULL if the code there has none. */
Source *source_at(Addr address);
/* Calls `read` inside core_try_reading(), and warns if that gives up. */
void source_read(Source *source, void (*read)(void));
/* Only the first warning about a source is given. */
void source_warn(Source *source, const HChar *what);

/* The address's debug information must still be there. */
Position position_at(Addr address);

#endif
