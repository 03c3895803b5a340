/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/journal/platform.h"

#include "dumps/format.h"
#include "nolibc/libc_version.h"
#include "vgtool/journal/journal.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"

static void record(const HChar *key, const HChar *value)
{
    Text *text = journal_begin("setup");

    text_add_field(text, key);
    text_add_field(text, value && *value ? value : FORMAT_UNSET);
    journal_end();
}

/* The job's cpuid is answered from these, also in fast-forward. VEX gives "amd64-cx16-sse3". */
static void record_features(void)
{
    VexArch arch;
    VexArchInfo info;
    Text words = {0};

    VG_(machine_get_VexArchInfo)(&arch, &info);
    const HChar *dash = VG_(strchr)(LibVEX_ppVexHwCaps(arch, info.hwcaps), '-');
    for (const HChar *c = dash ? dash + 1 : ""; *c; c++)
        text_add_char(&words, *c == '-' ? ' ' : *c);
    record(FORMAT_CPU_FEATURES, text_string(&words));
    text_free(&words);
}

const HChar *platform_find_libc(void)
{
    const HChar *found = NULL;
    Addr *starts = NULL;
    Int count = -1;

    /* A negative answer is the number that there must be room for. */
    while (count < 0) {
        starts = VG_(realloc)("algprof.platform", starts, -count * sizeof *starts);
        count = VG_(am_get_segment_starts)(SkFileC, starts, -count);
    }
    for (Int i = 0; i < count && !found; i++) {
        const HChar *path = VG_(am_get_filename)(VG_(am_find_nsegment)(starts[i]));
        if (path && algprof_is_libc(VG_(basename)(path)))
            found = path;
    }
    VG_(free)(starts);
    return found;
}

void platform_record_libc(void)
{
    HChar buffer[ALGPROF_LIBC_VERSION_SIZE];
    struct algprof_text version = algprof_text_start(buffer, sizeof buffer);
    const HChar *path = platform_find_libc();
    Text file = {0};

    if (path && text_read_file(&file, path, ALGPROF_LIBC_SEARCHED) == 0)
        algprof_libc_version(&version, VG_(basename)(path), text_string(&file), file.size);
    record(FORMAT_LIBC, buffer);
    text_free(&file);
}

void platform_record(void)
{
    record_features();
    record(FORMAT_TUNABLES, VG_(getenv)(FORMAT_TUNABLES));
}
