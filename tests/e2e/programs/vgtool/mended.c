/* SPDX-License-Identifier: MIT */
/* Faults that a handler mends. Each scenario prints only what went wrong, and then a count. */
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "../work.h"

enum {
    PAGE = 4096,
    STACK_SIZE = 1 << 16,
    CARRY = 1,
};

static _Alignas(PAGE) unsigned char memory[3 * PAGE];
static volatile int faults;

static void on_fault(int number, void (*handler)(int, siginfo_t *, void *))
{
    static char room[STACK_SIZE];
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK};

    REQUIRE(sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL) == 0);
    REQUIRE(sigaction(number, &action, NULL) == 0);
}

static void protect(int access)
{
    REQUIRE(mprotect(memory + PAGE, PAGE, access) == 0);
}

static void unprotect(int number, siginfo_t *info, void *context)
{
    (void)context;
    faults += number == info->si_signo;
    protect(PROT_READ | PROT_WRITE);
}

/* rdi is the start of the page that faults, and rsi that of the one before. */
#define EACH_FORM(FORM)                                                                           \
    FORM(moves, "sub $9, %rdi; mov $99, %ecx; rep movsb; lea (%rdi, %rcx), %rax")                 \
    FORM(stores, "sub $16, %rdi; mov $99, %ecx; rep stosq; lea (%rdi, %rcx), %rax")               \
    FORM(compares, "sub $256, %rdi; mov $300, %ecx; repe cmpsb; lea (%rdi, %rcx), %rax")          \
    FORM(scans, "sub $9, %rdi; mov $99, %ecx; mov $200, %al; repne scasb; mov %rdi, %rax")        \
    FORM(pushes, "lea 8(%rdi), %rsp; push %rax; mov %rsp, %rax")                                  \
    FORM(pushes_flags, "lea 8(%rdi), %rsp; pushf; mov %rsp, %rax; movq $0, (%rsp)")               \
    FORM(pops_to_memory, "lea 64(%rsi), %rsp; pop (%rdi); mov %rsp, %rax")                        \
    FORM(calls, "lea 8(%rdi), %rsp; call 1f; 1: mov %rsp, %rax")                                  \
    FORM(leaves, "mov %rbp, %rdx; mov %rdi, %rbp; leave; lea (%rsp, %rbp), %rax; mov %rdx, %rbp") \
    FORM(adds_carry, "stc; adc %rax, (%rdi); adc %rax, %rax")                                     \
    FORM(rotates_carry, "stc; rclq (%rdi); adc %rax, %rax")                                       \
    FORM(shifts_twice, "shld $5, %rax, (%rdi); adc %rax, %rax")                                   \
    FORM(flips_a_bit, "btc %rax, (%rdi); adc %rax, %rax")                                         \
    FORM(exchanges, "xchg %rax, (%rdi)")                                                          \
    FORM(exchanges_and_adds, "xadd %rax, (%rdi)")                                                 \
    FORM(exchanges_if_equal, "cmpxchg %rsi, (%rdi)")                                              \
    FORM(exchanges_atomically, "lock cmpxchg %rsi, (%rdi)")                                       \
    FORM(uses_a_load_late, "mov (%rdi), %rdx; add %rax, %rax; lea (%rdx, %rax), %rdx;"            \
                           "xchg %rdx, %rax; xor %edx, %edx")                                     \
    FORM(ignores_a_load, "mov (%rdi), %edx; xor %edx, %edx")                                      \
    FORM(ignores_a_vector, "vmovdqu (%rdi), %ymm0; vzeroall")                                     \
    FORM(loads_x87, "fld1; filds (%rdi); faddp; fistpq (%rsi); mov (%rsi), %rax")                 \
    FORM(stores_x87, "fld1; fadd %st(0); fld1; fstpt (%rdi); fistpq (%rsi)")                      \
    FORM(rounds_x87, "fld1; fldpi; fistpl (%rdi); fistpl (%rsi)")                                 \
    FORM(searches_text, "pxor %xmm0, %xmm0; pcmpistri $8, (%rdi), %xmm0; mov %ecx, %eax")         \
    FORM(stores_by_mask, "vpcmpeqd %xmm0, %xmm0, %xmm0; vpsrld $1, %xmm0, %xmm1;"                 \
                         "vmaskmovps %xmm1, %xmm0, -8(%rdi)")

#define DEFINE(name, body)                      \
    long name(void *faulting, void *before_it); \
    __asm__(ASM_FUNCTION(name, "mov %rsp, %r8; mov $5, %eax;" body "; mov %r8, %rsp; ret"));
#define LIST(name, body) {#name, name},

EACH_FORM(DEFINE)

static long run_form(long (*form)(void *, void *), int access)
{
    for (size_t i = 0; i < sizeof memory; i++)
        memory[i] = (unsigned char)(i + 2);
    protect(access);
    long result = form(memory + PAGE, memory);
    protect(PROT_READ | PROT_WRITE);
    for (size_t i = 0; i < sizeof memory; i++)
        result = (long)(result * 31UL + memory[i]);
    return result;
}

/* An instruction must do the same after a fault as it does with none. */
FUNCTION void instructions(void)
{
    static const struct {
        const char *name;
        long (*run)(void *, void *);
    } forms[] = {EACH_FORM(LIST)};

    on_fault(SIGSEGV, unprotect);
    for (size_t i = 0; i < COUNT(forms); i++) {
        long expected = run_form(forms[i].run, PROT_READ | PROT_WRITE);
        if (run_form(forms[i].run, PROT_NONE) != expected ||
            run_form(forms[i].run, PROT_READ) != expected)
            printf("%s is wrong\n", forms[i].name);
        if (faults == 0)
            printf("%s did not fault\n", forms[i].name);
        faults = 0;
    }
    printf("%zu\n", COUNT(forms));
}

/* Returns xmm0 + st0 + the carry, as they are after an instruction that only the handler knows. */
long use_emulated(long value);
__asm__(ASM_FUNCTION(use_emulated, "movq %rdi, %xmm0; fld1; clc; ud2; movq %xmm0, %rax;"
                                   "fistpq -8(%rsp); adc -8(%rsp), %rax; ret"));

static void emulate(int number, siginfo_t *info, void *context)
{
    mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;

    faults += number == info->si_signo;
    registers->fpregs->_xmm[0].element[0] *= 100;
    registers->fpregs->_st[0].exponent += 4;
    registers->gregs[REG_EFL] |= CARRY;
    registers->gregs[REG_RIP] += 2;
}

FUNCTION void emulated(void)
{
    on_fault(SIGILL, emulate);
    printf("%ld\n", use_emulated(7));
}

static void count(int number)
{
    faults += number == SIGUSR1;
}

/* With no alternate stack, the signal's frame needs the usual one to grow. */
FUNCTION void at_the_end_of_the_stack(void)
{
    struct sigaction action = {.sa_handler = count, .sa_flags = SA_ONSTACK};

    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);
    for (size_t depth = 1; depth <= 200; depth++) {
        volatile char room[1000 * depth]; /* NOLINT(clang-diagnostic-vla) */
        room[0] = 0;
        REQUIRE(raise(SIGUSR1) == room[0]);
    }
    printf("%d\n", faults);
}

/* Adds 20 for each word, beside the word. Each constant is replaced soon after the load. */
long walk(const long *words, long count);
__asm__(ASM_FUNCTION(walk, "xor %eax, %eax; 1: mov $7, %edx; add $1, %rax; call add_word;"
                           "mov $9, %edx; add %rdx, %rax; add $8, %rdi; dec %rsi; jnz 1b; ret")
            ASM_FUNCTION(add_word, "mov $3, %ecx; add (%rdi), %rax; add %rcx, %rax;"
                                   "add %rdx, %rax; mov $0, %ecx; ret"));

static void put_word(int number, siginfo_t *info, void *context)
{
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

    faults += number == SIGSEGV && registers[REG_RCX] == 3 && registers[REG_RDX] == 7;
    REQUIRE(mprotect(info->si_addr, PAGE, PROT_READ | PROT_WRITE) == 0);
    *(long *)info->si_addr = 1000;
}

FUNCTION void in_a_hot_loop(void)
{
    const size_t size = 100UL * PAGE;
    const long *words = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    on_fault(SIGSEGV, put_word);
    long sum = walk(words, (long)(size / sizeof *words));
    printf("%ld %d\n", sum, faults);
}

SCENARIO_MAIN(SCENARIO(instructions), SCENARIO(emulated), SCENARIO(in_a_hot_loop),
              SCENARIO(at_the_end_of_the_stack))
