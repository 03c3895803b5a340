/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/inlining.h"

#include "dumps/format.h"
#include "vgtool/base/map.h"
#include "vgtool/base/memory.h"
#include "vgtool/base/text.h"

#include "pub_tool_debuginfo.h"

/* A function, and the place in it that leads to the instruction. */
typedef struct {
    Name function;
    Position position;
} Level;

static ARRAY_OF(Inlining) inlinings; /* by id - 1 */
static Map ids;                      /* by hash; after a collision, by the next free key */

static UInt intern(Inlining wanted)
{
    UWord key = map_hash((UWord)wanted.parent << 32 | wanted.function) << 31 ^
                map_hash((UWord)wanted.call.file << 32 | wanted.call.line);
    UWord *id;

    for (key |= 1UL << 63; *(id = map_at(&ids, key)) != 0; key++)
        if (VG_(memcmp)(&inlinings.items[*id - 1], &wanted, sizeof wanted) == 0)
            return *id;
    ARRAY_PUSH(inlinings) = wanted;
    *id = inlinings.count;
    return *id;
}

/* The parenthesis that the last one closes, or NULL. Names and paths may have others. */
static HChar *last_group(HChar *text)
{
    UInt depth = 0;

    for (HChar *c = text + VG_(strlen)(text) - 1; c > text; c--) {
        depth += *c == ')';
        if (depth == 0 || (*c == '(' && --depth == 0))
            return *c == '(' && c[-1] == ' ' ? c : NULL;
    }
    return NULL;
}

/* The SDK has a level's place only as text: "0xADDRESS: FUNCTION (FILE:LINE)". */
static Level read_level(const HChar *description)
{
    static Text copy;
    Level level = {0, {name_unknown(), 0}};
    const HChar *start = VG_(strstr)(description, ": ");

    copy.size = 0;
    text_add(&copy, start ? start + 2 : description);
    text_add_char(&copy, '\0');
    HChar *place = last_group(copy.bytes);
    if (place) {
        HChar *colon = VG_(strrchr)(place, ':');
        place[-1] = '\0';
        if (colon && VG_(isdigit)(colon[1])) {
            *colon = '\0';
            level.position = (Position){name_of(place + 1), VG_(strtoull10)(colon + 1, NULL)};
        }
    }
    level.function = name_of(copy.bytes);
    return level;
}

UInt inlining_at(Addr address)
{
    static ARRAY_OF(Level) levels; /* from the innermost */
    DiEpoch epoch = VG_(current_DiEpoch)();
    InlIPCursor *cursor = VG_(new_IIPC)(epoch, address);

    if (!cursor)
        return 0;
    levels.count = 0;
    do {
        Level level = read_level(VG_(describe_IP)(epoch, address, cursor));
        ARRAY_PUSH(levels) = level;
    } while (VG_(next_IIPC)(cursor));
    VG_(delete_IIPC)(cursor);

    UInt id = 0;
    for (UWord depth = 1; depth < levels.count && depth <= FORMAT_MAX_INLINE_DEPTH; depth++) {
        const Level *callee = &levels.items[levels.count - 1 - depth];
        id = intern((Inlining){id, callee->function, callee[1].position});
    }
    return id;
}

Inlining inlining_by_id(UInt id)
{
    return inlinings.items[id - 1];
}
