/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/base/arch.h"

#include "vgtool/base/guest.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_machine.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

Bool arch_decode_stub(Addr address, Stub *stub)
{
    static const UChar endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    static const UChar mov_to_r11d[] = {0x41, 0xbb}; /* mold's index of the entry */
    static const UChar bnd_prefix = 0xf2;
    static const UChar jump_through_rip[] = {0xff, 0x25};
    UChar code[20];
    UInt at = 0;
    Int displacement;

    if (!guest_read(code, address, sizeof code))
        return False;
    *stub = (Stub){.only_jumps = True};
    if (VG_(memcmp)(code, endbr64, sizeof endbr64) == 0)
        at += stub->sizes[stub->length++] = sizeof endbr64;
    if (VG_(memcmp)(&code[at], mov_to_r11d, sizeof mov_to_r11d) == 0) {
        at += stub->sizes[stub->length++] = sizeof mov_to_r11d + sizeof(UInt);
        stub->only_jumps = False;
    }

    UInt prefixes = code[at] == bnd_prefix;
    if (VG_(memcmp)(&code[at + prefixes], jump_through_rip, sizeof jump_through_rip) != 0)
        return False;
    at += stub->sizes[stub->length++] = prefixes + sizeof jump_through_rip + sizeof displacement;
    VG_(memcpy)(&displacement, &code[at - sizeof displacement], sizeof displacement);
    stub->table_entry = address + at + displacement;
    return True;
}

const HChar *arch_undecodable_advice(Addr address)
{
    static const UChar evex_prefix = 0x62;
    UChar first;

    if (guest_read(&first, address, sizeof first) && first == evex_prefix)
        return "It is AVX-512: rebuild that code with -mno-avx512f, or without -march=native";
    return NULL;
}

static UWord read_register(ThreadId tid, PtrdiffT offset)
{
    UWord value;

    VG_(get_shadow_regs_area)(tid, (UChar *)&value, 0, offset, sizeof value);
    return value;
}

Addr arch_goroutine(ThreadId tid)
{
    return read_register(tid, offsetof(VexGuestAMD64State, guest_R14));
}

Int arch_argument_offset(UInt index)
{
    static const UShort offsets[] = {
        offsetof(VexGuestAMD64State, guest_RDI), offsetof(VexGuestAMD64State, guest_RSI),
        offsetof(VexGuestAMD64State, guest_RDX), offsetof(VexGuestAMD64State, guest_RCX),
        offsetof(VexGuestAMD64State, guest_R8),  offsetof(VexGuestAMD64State, guest_R9),
    };

    return offsets[index];
}

UWord arch_argument(ThreadId tid, UInt index)
{
    return read_register(tid, arch_argument_offset(index));
}

void arch_skip(ThreadId tid, SizeT size)
{
    Addr next = VG_(get_IP)(tid) + size;

    VG_(set_shadow_regs_area)
    (tid, 0, offsetof(VexGuestAMD64State, guest_RIP), sizeof next, (const UChar *)&next);
}

void arch_provide_thread_pointer(void)
{
    static UWord block[16];

    ARCH_SYSCALL(__NR_arch_prctl, VKI_ARCH_SET_FS, (UWord)block);
}
