/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a distribution's static PCRE2 asks of libc, which the tool does not have. The core provides
 * memcpy, memmove and memset. Each function has a name of ours, and libc's only for the linker.
 */
#include "pub_tool_basics.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

#define PROVIDE(symbol, Result, name, parameters) \
    Result name parameters __asm__(symbol);       \
    Result name parameters

PROVIDE("malloc", void *, libc_malloc, (SizeT size))
{
    return VG_(malloc)("algprof.pcre2", size);
}

PROVIDE("free", void, libc_free, (void *memory))
{
    VG_(free)(memory);
}

PROVIDE("strlen", SizeT, libc_strlen, (const HChar *text))
{
    return VG_(strlen)(text);
}

PROVIDE("strchr", HChar *, libc_strchr, (const HChar *text, Int c))
{
    return VG_(strchr)(text, (HChar)c);
}

PROVIDE("memcmp", Int, libc_memcmp, (const void *left, const void *right, SizeT size))
{
    return VG_(memcmp)(left, right, size);
}

PROVIDE("memchr", const void *, libc_memchr, (const UChar *bytes, Int c, SizeT size))
{
    for (SizeT i = 0; i < size; i++)
        if (bytes[i] == (UChar)c)
            return &bytes[i];
    return NULL;
}

PROVIDE("__memcpy_chk", void *, libc_checked_copy,
        (void *to, const void *from, SizeT size, SizeT room))
{
    tl_assert(size <= room);
    return VG_(memmove)(to, from, size);
}

PROVIDE("__memset_chk", void *, libc_checked_set, (void *to, Int c, SizeT size, SizeT room))
{
    tl_assert(size <= room);
    return VG_(memset)(to, c, size);
}

#define SAME_AS(name, symbol) __asm__(".globl " symbol "\n.set " symbol ", " name)

SAME_AS("__memcpy_chk", "__memmove_chk");
SAME_AS("memcmp", "bcmp");

PROVIDE("__stack_chk_fail", void, libc_never_called, (void))
{
    VG_(tool_panic)("PCRE2 has called on a part of libc that the tool lacks");
}

/* These are for its just-in-time compiler and for locales, which the tool never asks for. */
SAME_AS("__stack_chk_fail", "__ctype_b_loc");
SAME_AS("__stack_chk_fail", "__ctype_tolower_loc");
SAME_AS("__stack_chk_fail", "__ctype_toupper_loc");
SAME_AS("__stack_chk_fail", "madvise");
SAME_AS("__stack_chk_fail", "mmap");
SAME_AS("__stack_chk_fail", "munmap");
SAME_AS("__stack_chk_fail", "posix_madvise");
SAME_AS("__stack_chk_fail", "pthread_mutex_lock");
SAME_AS("__stack_chk_fail", "pthread_mutex_unlock");
SAME_AS("__stack_chk_fail", "sysconf");
