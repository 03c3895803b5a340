/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/scope.h"

#include "nolibc/text.h"
#include "vgtool/base/memory.h"
#include "vgtool/control/controller_actions.h"
#include "vgtool/io/paths.h"
#include "vgtool/journal/journal.h"
#include "vgtool/symbols/regex.h"

typedef ARRAY_OF(Regex *) Patterns;

static Patterns included, excluded;

void scope_configure(const struct algprof_io_rules *rules)
{
    if (rules->pattern_count != 0 && !controller_has_patterns) {
        journal_warn("Include and Exclude are ignored: they need a tool that was built with "
                     "PCRE2's static library");
        return;
    }
    for (SizeT i = 0; i < rules->pattern_count; i++) {
        Patterns *patterns = i < rules->include_count ? &included : &excluded;
        ARRAY_PUSH(*patterns) = regex_new_for_search(rules->patterns[i]);
    }
}

static Bool matches_any(const Patterns *patterns, const HChar *path)
{
    for (UWord i = 0; i < patterns->count; i++)
        if (regex_matches(patterns->items[i], path))
            return True;
    return False;
}

static Bool is_of_system(const HChar *path)
{
    static const HChar *const directories[] = {"/usr", "/etc", "/lib",  "/lib64", "/proc", "/sys",
                                               "/dev", "/bin", "/sbin", "/opt",   "/var",  "/boot"};

    for (UInt i = 0; i < sizeof directories / sizeof directories[0]; i++) {
        const HChar *rest = algprof_text_after(path, directories[i]);
        if (rest && (*rest == '/' || *rest == '\0'))
            return True;
    }
    return False;
}

FileKind scope_kind_of(const HChar *path)
{
    const HChar *name = path_last_part(path);

    if (path[0] != '/')
        return FILE_STREAM;
    if (algprof_text_after(name, "vgpreload_core-") || algprof_text_after(name, "libalgprof.so"))
        return FILE_OF_TOOL;
    /* The copies that replace /proc/self/cmdline, auxv and maps. */
    if (algprof_text_after(name, "valgrind_proc_") ||
        algprof_text_after(name, "memfd:algprof_maps"))
        return FILE_EXCLUDED;
    if (!is_of_system(path) && !matches_any(&excluded, path))
        return FILE_NAMED;
    return matches_any(&included, path) ? FILE_NAMED : FILE_EXCLUDED;
}
