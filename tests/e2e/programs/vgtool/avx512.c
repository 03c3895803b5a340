/* SPDX-License-Identifier: MIT */
/* Holds values in every AVX-512 register through a system call, a signal and a window. */
#include <algprof/requests.h>
#include <signal.h>

#include "../work.h"

#define ALL(step)                                                                                 \
    ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30," \
    "31\n" step "\n.endr\n"
#define MASKS(step) ".irp n, 0,1,2,3,4,5,6,7\n" step "\n.endr\n"

/* It has a page to itself, so that the processor runs it even where pages cannot be patched. */
void hold(const void *before, void *after, int signal);
/* clang-format off */
__asm__(".text\n.balign 4096\n" ASM_FUNCTION(hold,
        ALL("vmovdqu64 64 * \\n(%rdi), %zmm\\n") MASKS("kmovw 2048 + 2 * \\n(%rdi), %k\\n")
        "mov %rsi, %r8; mov $39, %eax; syscall\n" /* getpid */
        "mov %eax, %edi; mov %edx, %esi; mov $62, %eax; syscall\n" /* kill */
        ALL("vmovdqu64 %zmm\\n, 64 * \\n(%r8)") MASKS("kmovw %k\\n, 2048 + 2 * \\n(%r8)")
        "vzeroupper; ret")
        ASM_FUNCTION(spoil, ALL("vpxord %zmm\\n, %zmm\\n, %zmm\\n") "ret") ".balign 4096");
/* clang-format on */
void spoil(void);

LEAF(counted, 20000)

static void on_signal(int number)
{
    (void)number;
    ALGPROF_START;
    counted();
    ALGPROF_STOP;
    spoil(); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it only sets registers */
}

int main(void)
{
    static unsigned char before[32 * 64 + 8 * 2];
    static unsigned char after[sizeof before];

    for (size_t i = 0; i < sizeof before; i++)
        before[i] = i % 251 + 1;
    REQUIRE(signal(SIGUSR1, on_signal) != SIG_ERR);
    hold(before, after, SIGUSR1);
    return memcmp(before, after, sizeof before) != 0;
}
