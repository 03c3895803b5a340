/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/switch.h"

#include "pub_tool_vkiscnums.h"

#define STUB_SIZE 16

/* In the order of a sigcontext, where rsp follows them. */
#define EACH_REGISTER                                                               \
    ".set at, %c[registers]\n.irp register, r8, r9, r10, r11, r12, r13, r14, r15, " \
    "rdi, rsi, rbp, rbx, rdx, rax, rcx\n"
#define NEXT_REGISTER ".set at, at + 8\n.endr\n"

#define IN_CONTEXT(field) offsetof(Switch, context.uc_mcontext.field)

#define OPERANDS                                                                                \
    [registers] "i"(IN_CONTEXT(r8)), [flags] "i"(IN_CONTEXT(eflags)),                           \
        [xsave_area] "i"(IN_CONTEXT(fpstate)), [components] "i"(offsetof(Switch, components)),  \
        [has_job_mask] "i"(offsetof(Switch, has_job_mask)), [stub] "i"(offsetof(Switch, stub)), \
        [tool_sp] "i"(offsetof(Switch, tool_sp)), [by_sigreturn] "i"(SWITCH_SIGRETURN),         \
        [sigreturn] "i"(__NR_rt_sigreturn), [stub_size] "i"(STUB_SIZE),                         \
        [stub_count] "i"(SWITCH_STUB_COUNT)

#define WITH_XSAVE_AREA(instruction)   \
    "mov %%gs:%c[xsave_area], %%rcx\n" \
    "mov %%gs:%c[components], %%eax\n" \
    "mov %%gs:%c[components] + 4, %%edx\n" instruction " (%%rcx)\n"

extern const UChar switch_leaving[], switch_left[], switch_stubs[];

Addr switch_stub(UInt index)
{
    return (Addr)&switch_stubs[(SizeT)index * STUB_SIZE];
}

Bool switch_is_leaving(Addr address)
{
    return (Addr)switch_leaving <= address && address < (Addr)switch_left;
}

/* These two are never called: they only give the assembler the offsets. */
/* clang-format off */

__attribute__((used)) static void assemble_way_out(void)
{
    __asm__(".pushsection .text.switch, \"ax\"\n"
            ".globl switch_out, switch_leaving, switch_left\n"

            "switch_out:\n"
            "    .irp register, rbx, rbp, r12, r13, r14, r15\n"
            "    push %%\\register\n"
            "    .endr\n"
            "    mov %%rsp, %c[tool_sp](%%rdi)\n"
            "    cmp %[by_sigreturn], %%esi\n"
            "    jae switch_leaving\n"
            "    ud2\n"

            "switch_leaving:\n"
            "    jne 1f\n"
            "    movb $1, %c[has_job_mask](%%rdi)\n"
            "    mov %%rdi, %%rsp\n"
            "    mov %[sigreturn], %%eax\n"
            "    syscall\n"
            "1:  cmpb $0, %c[has_job_mask](%%rdi)\n"
            "    je switch_back\n"
                 WITH_XSAVE_AREA("xrstor64")
            "    push %%gs:%c[flags]\n"
            "    popf\n"
                 EACH_REGISTER "mov %%gs:at, %%\\register\n" NEXT_REGISTER
            "    mov %%gs:at, %%rsp\n"
            "    jmp *%%gs:at + 8\n"
            "switch_left:\n"
            ".popsection\n"
            : : OPERANDS);
}

__attribute__((used)) static void assemble_way_back(void)
{
    __asm__(".pushsection .text.switch, \"ax\"\n"
            ".globl switch_stubs, switch_back\n"
            "    .balign %c[stub_size]\n"
            "switch_stubs:\n"
            "    .set index, 0\n"
            "    .rept %c[stub_count]\n"
            "    movw $index, %%gs:%c[stub]\n"
            "    jmp 2f\n"
            "    .balign %c[stub_size]\n"
            "    .set index, index + 1\n"
            "    .endr\n"

            "2:\n"
                 EACH_REGISTER "mov %%\\register, %%gs:at\n" NEXT_REGISTER
            "    mov %%rsp, %%gs:at\n"
            "    mov %%gs:%c[tool_sp], %%rsp\n"
            "    pushf\n"
            "    pop %%gs:%c[flags]\n"
                 WITH_XSAVE_AREA("xsave64")
            /* What the kernel does for a signal handler. */
            "    testb $1, 512(%%rcx)\n" /* whether the x87 is in use */
            "    jz 3f\n"
            "    fninit\n"
            "3:  cld\n"
            "    vzeroupper\n"
            "    push $0x1f80\n"
            "    ldmxcsr (%%rsp)\n"
            "    rdgsbase %%rdi\n"

            "switch_back:\n"
            "    mov %c[tool_sp](%%rdi), %%rsp\n"
            "    .irp register, r15, r14, r13, r12, rbp, rbx\n"
            "    pop %%\\register\n"
            "    .endr\n"
            "    ret\n"
            ".popsection\n"
            : : OPERANDS);
}
/* clang-format on */
