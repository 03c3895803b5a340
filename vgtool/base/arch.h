/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that the tool knows about the processor, apart from fast-forward. */
#ifndef ALGPROF_VGTOOL_BASE_ARCH_H
#define ALGPROF_VGTOOL_BASE_ARCH_H

#include "pub_tool_basics.h"

#include "libvex_guest_amd64.h"

#if !defined(VGP_amd64_linux)
#error "algprof has been ported to amd64-linux only"
#endif

#define ARCH_ENDIANNESS Iend_LE

/* A call pushes this many bytes, and the stack grows down. */
#define ARCH_RETURN_ADDRESS_SIZE 8

/* What the PLT pushes, above the return address, for the dynamic linker's lazy resolver. */
#define ARCH_RESOLVER_ARGUMENTS_SIZE 16

/* Where generated code names the range whose translations an Ijk_InvalICache exit discards. */
#define ARCH_DISCARD_START_OFFSET offsetof(VexGuestAMD64State, guest_CMSTART)
#define ARCH_DISCARD_SIZE_OFFSET offsetof(VexGuestAMD64State, guest_CMLEN)

#define ARCH_STACK_POINTER_OFFSET offsetof(VexGuestAMD64State, guest_RSP)
#define ARCH_IP_OFFSET offsetof(VexGuestAMD64State, guest_RIP)
#define ARCH_RESULT_OFFSET offsetof(VexGuestAMD64State, guest_RAX)

#define STUB_MAX_LENGTH 3

/* An entry of a PLT: a jump through an entry of a table. */
typedef struct {
    Addr table_entry;
    Bool only_jumps; /* it changes no register */
    UInt length;
    UChar sizes[STUB_MAX_LENGTH]; /* of its instructions */
} Stub;

/* False if the code at `address` has another form. */
Bool arch_decode_stub(Addr address, Stub *stub);

/* For an instruction that the core cannot decode: what the user can do about it. */
const HChar *arch_undecodable_advice(Addr address);

/* An integer or pointer argument, from 0, of the function that a thread is just entering. */
UWord arch_argument(ThreadId tid, UInt index);
/* Where generated code finds it. */
Int arch_argument_offset(UInt index);

/* Moves a thread on by so many bytes of code. */
void arch_skip(ThreadId tid, SizeT size);

/* In code of Go 1.17 or later, the address of the running goroutine's record. */
Addr arch_goroutine(ThreadId tid);

/* Code that was compiled with a stack protector reads through one. The job's own is simulated. */
void arch_provide_thread_pointer(void);

/* A counter that rises at a steady rate. */
static inline ULong arch_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

/* A system call that the SDK has no wrapper for. Returns its result, or a negative errno. */
#define ARCH_SYSCALL(number, ...) ARCH_SYSCALL_OF_FIVE(number, __VA_ARGS__, 0, 0, 0, 0, 0)
#define ARCH_SYSCALL_OF_FIVE(number, a, b, c, d, e, ...) arch_syscall(number, a, b, c, d, e)

static inline Word arch_syscall(UWord number, UWord a, UWord b, UWord c, UWord d, UWord e)
{
    register UWord fourth __asm__("r10") = d;
    register UWord fifth __asm__("r8") = e;
    register UWord sixth __asm__("r9") = 0;
    Word result;

    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "0"(number), "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return result;
}

#endif
