/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/arch.h"

#include "vgtool/guest.h"

#include "pub_tool_libcbase.h"

Bool arch_looks_like_stub(Addr address)
{
    static const UChar endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    static const UChar bnd_prefix = 0xf2;
    static const UChar mov_to_r11d[] = {0x41, 0xbb};
    static const UChar jump_through_rip[] = {0xff, 0x25};
    UChar code[16];
    const UChar *next = code;

    if (!guest_read(code, address, sizeof code))
        return False;
    if (VG_(memcmp)(next, endbr64, sizeof endbr64) == 0)
        next += sizeof endbr64;
    if (VG_(memcmp)(next, mov_to_r11d, sizeof mov_to_r11d) == 0) /* mold's index of the entry */
        next += sizeof mov_to_r11d + sizeof(UInt);
    if (*next == bnd_prefix)
        next++;
    return VG_(memcmp)(next, jump_through_rip, sizeof jump_through_rip) == 0;
}

const HChar *arch_undecodable_advice(Addr address)
{
    static const UChar evex_prefix = 0x62;
    UChar first;

    if (guest_read(&first, address, sizeof first) && first == evex_prefix)
        return "It is AVX-512: rebuild that code with -mno-avx512f, or without -march=native";
    return NULL;
}

Word arch_syscall(UWord number, UWord first, UWord second)
{
    Word result;

    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "0"(number), "D"(first), "S"(second)
                     : "rcx", "r11", "memory");
    return result;
}
