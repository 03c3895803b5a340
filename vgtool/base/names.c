/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/base/names.h"

#include "vgtool/base/map.h"
#include "vgtool/base/memory.h"

#include "pub_tool_deduppoolalloc.h"
#include "pub_tool_libcprint.h"

#define POOL_SIZE (64 * 1024UL)

static DedupPoolAlloc *pool;
static Map names_by_text;             /* by its address in the pool */
static ARRAY_OF(const HChar *) texts; /* by name - 1 */

Name name_of(const HChar *text)
{
    if (!pool)
        pool = VG_(newDedupPA)(POOL_SIZE, 1, VG_(malloc), "algprof.names", VG_(free));

    const HChar *kept = VG_(allocEltDedupPA)(pool, VG_(strlen)(text) + 1, text);
    UWord *name = map_at(&names_by_text, (UWord)kept);
    if (*name == 0) {
        ARRAY_PUSH(texts) = kept;
        *name = texts.count;
    }
    return *name;
}

Name name_joined(const HChar *left, HChar separator, const HChar *right)
{
    HChar *text = VG_(malloc)("algprof.names", VG_(strlen)(left) + VG_(strlen)(right) + 2);

    VG_(sprintf)(text, "%s%c%s", left, separator, right);
    Name name = name_of(text);
    VG_(free)(text);
    return name;
}

Name name_of_path(const HChar *directory, const HChar *path)
{
    return directory[0] == '\0' || path[0] == '/' ? name_of(path)
                                                  : name_joined(directory, '/', path);
}

const HChar *name_text(Name name)
{
    return texts.items[name - 1];
}

Name name_unknown(void)
{
    static Name unknown;

    if (unknown == 0)
        unknown = name_of("???");
    return unknown;
}
