/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/compat/exec.h"

#include "vgtool/base/guest.h"
#include "vgtool/base/text.h"
#include "vgtool/core/core.h"
#include "vgtool/journal/journal.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"

#include <elf.h>

/* The kernel's limits, from execve(2). */
#define FIRST_LINE_BYTES 256
#define MOST_STRING_BYTES (32 * VKI_PAGE_SIZE)
#define MOST_LIST_BYTES (6UL << 20)
#define PARTS_OF_STACK 4

/* Reads only a regular file, since opening a pipe could block. Returns stat's error, or 0. */
static Int read_start(const HChar *path, HChar start[FIRST_LINE_BYTES + 1])
{
    struct vg_stat status;
    SysRes found = VG_(stat)(path, &status);
    Text text = {0};

    VG_(memset)(start, 0, FIRST_LINE_BYTES + 1);
    if (!sr_isError(found) && VKI_S_ISREG(status.mode) &&
        text_read_file(&text, path, FIRST_LINE_BYTES) == 0)
        VG_(memcpy)(start, text.bytes, text.size);
    text_free(&text);
    return (Int)sr_Err(found);
}

static Int find_program(const HChar *path)
{
    HChar start[FIRST_LINE_BYTES + 1];
    struct vg_stat status;
    Int error = read_start(path, start);

    if (!VG_STREQN(2, start, "#!"))
        return error;

    HChar *interpreter = start + 2 + VG_(strspn)(start + 2, " \t");
    interpreter[VG_(strcspn)(interpreter, " \t\n")] = '\0';
    return *interpreter ? (Int)sr_Err(VG_(stat)(interpreter, &status)) : 0;
}

/* With its pointers. A string that is too long makes it larger than any limit. */
static SizeT list_size(Addr list)
{
    static HChar string[MOST_STRING_BYTES];
    SizeT size = 0;

    for (Addr item; size <= MOST_LIST_BYTES && guest_read(&item, list, sizeof item) && item != 0;
         list += sizeof item)
        size += guest_read_string(string, sizeof string, item) == GUEST_STRING_CUT
                    ? MOST_LIST_BYTES + 1
                    : VG_(strlen)(string) + 1 + sizeof item;
    return size;
}

Int exec_predict_error(const HChar *path, Addr arguments, Addr environment)
{
    struct vki_rlimit stack = {.rlim_cur = ~0UL};
    Int error = find_program(path);

    VG_(getrlimit)(VKI_RLIMIT_STACK, &stack);
    SizeT room =
        VG_MAX(VG_MIN(stack.rlim_cur / PARTS_OF_STACK, MOST_LIST_BYTES), MOST_STRING_BYTES);
    SizeT size = VG_(strlen)(path) + 1 + list_size(arguments) + list_size(environment);
    return error == 0 && size > room ? VKI_E2BIG : error;
}

static Bool is_32_bit_program(const HChar *path)
{
    HChar start[FIRST_LINE_BYTES + 1];

    read_start(path, start);
    return VG_STREQN(SELFMAG, start, ELFMAG) && start[EI_CLASS] == ELFCLASS32;
}

Bool exec_can_trace(const HChar *path)
{
    const HChar *kind = core_is_privileged(path)  ? "setuid, setgid or has capabilities"
                        : is_32_bit_program(path) ? "a 32-bit program"
                                                  : NULL;
    if (kind)
        journal_warn("%s is %s, so it runs without being profiled", path, kind);
    return !kind;
}
