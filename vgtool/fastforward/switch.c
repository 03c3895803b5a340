/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/switch.h"

#include "pub_tool_vkiscnums.h"

#define STUB_SIZE 16

extern const UChar switch_stubs[];

Addr switch_stub(UInt index)
{
    return (Addr)&switch_stubs[(SizeT)index * STUB_SIZE];
}

/* Never called: it only gives the assembler the offsets. */
__attribute__((used)) static void assemble(void)
{
    __asm__(
        ".pushsection .text.switch, \"ax\"\n"
        ".globl switch_out, switch_back, switch_stubs\n"

        "switch_out:\n"
        "    .irp register, rbx, rbp, r12, r13, r14, r15\n"
        "    push %%\\register\n"
        "    .endr\n"
        "    mov %%rsp, %c[tool_sp](%%rdi)\n"
        "    test %%rsi, %%rsi\n"
        "    jz 1f\n"
        "    mov %%rsi, %%rsp\n"
        "    mov %[sigreturn], %%eax\n"
        "    syscall\n"
        "1:  ud2\n"

        "    .balign %c[stub_size]\n"
        "switch_stubs:\n"
        "    .set index, 0\n"
        "    .rept %c[stub_count]\n"
        "    movw $index, %%gs:%c[stub]\n"
        "    jmp 2f\n"
        "    .balign %c[stub_size]\n"
        "    .set index, index + 1\n"
        "    .endr\n"

        "2:  .set index, 0\n"
        "    .irp register, r8, r9, r10, r11, r12, r13, r14, r15, "
        "rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp\n"
        "    mov %%\\register, %%gs:8 * index\n"
        "    .set index, index + 1\n"
        "    .endr\n"
        "    mov %%gs:%c[tool_sp], %%rsp\n"
        "    pushf\n"
        "    pop %%gs:%c[flags]\n"
        "    rdgsbase %%rdi\n"
        "    mov %c[xsave_area](%%rdi), %%rcx\n"
        "    mov %c[components](%%rdi), %%eax\n"
        "    mov %c[components] + 4(%%rdi), %%edx\n"
        "    xsave64 (%%rcx)\n"
        /* What the kernel does for a signal handler. */
        "    cld\n"
        "    fninit\n"
        "    vzeroupper\n"
        "    push $0x1f80\n"
        "    ldmxcsr (%%rsp)\n"

        "switch_back:\n"
        "    mov %c[tool_sp](%%rdi), %%rsp\n"
        "    .irp register, r15, r14, r13, r12, rbp, rbx\n"
        "    pop %%\\register\n"
        "    .endr\n"
        "    ret\n"
        ".popsection\n"
        :
        : [tool_sp] "i"(offsetof(Switch, tool_sp)), [stub] "i"(offsetof(Switch, stub)),
          [xsave_area] "i"(offsetof(Switch, xsave_area)),
          [components] "i"(offsetof(Switch, components)),
          [flags] "i"(offsetof(struct vki_sigcontext, eflags)), [sigreturn] "i"(__NR_rt_sigreturn),
          [stub_size] "i"(STUB_SIZE), [stub_count] "i"(SWITCH_STUB_COUNT));
}
