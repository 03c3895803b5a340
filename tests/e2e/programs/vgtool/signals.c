/* SPDX-License-Identifier: MIT */
/* Signal handlers: on other stacks, nested, left by jumps, and making requests. */
#include <algprof.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <valgrind/callgrind.h>

#include "../work.h"

enum {
    STACK_SIZE = 1 << 16
};

LEAF(handled, 200000)
LEAF(payload, 2000000)

static void on_signal(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};

    REQUIRE(sigaction(number, &action, NULL) == 0);
}

static void use_stack(void *memory)
{
    stack_t stack = {.ss_sp = memory, .ss_size = STACK_SIZE, .ss_flags = memory ? 0 : SS_DISABLE};

    REQUIRE(sigaltstack(&stack, NULL) == 0);
}

/* Runs `body` with handlers on the same stack, on one at a lower address, and on a higher one. */
FUNCTION void on_each_stack(void (*body)(void))
{
    static char low[STACK_SIZE];
    char high[STACK_SIZE];
    void *stacks[] = {NULL, low, high};

    for (size_t i = 0; i < COUNT(stacks); i++) {
        use_stack(stacks[i]);
        body();
    }
    use_stack(NULL);
}

FUNCTION void handler(int number)
{
    (void)number;
    handled();
    NO_TAIL_CALL;
}

FUNCTION void interrupted(void)
{
    BURN(1000000);
    REQUIRE(raise(SIGUSR1) == 0);
    BURN(1000000);
}

FUNCTION void alternate_stacks(void)
{
    on_signal(SIGUSR1, handler);
    on_each_stack(interrupted);
}

FUNCTION void outer_handler(int number)
{
    (void)number;
    REQUIRE(raise(SIGUSR2) == 0);
    payload();
    NO_TAIL_CALL;
}

FUNCTION void nested(void)
{
    on_signal(SIGUSR1, outer_handler);
    on_signal(SIGUSR2, handler);
    on_each_stack(interrupted);
}

static sigjmp_buf landing;

FUNCTION void jumping_handler(int number)
{
    (void)number;
    handled();
    siglongjmp(landing, 1);
}

FUNCTION void catcher(void)
{
    if (sigsetjmp(landing, 1) == 0)
        interrupted();
    payload();
    NO_TAIL_CALL;
}

FUNCTION void jump_out(void)
{
    on_signal(SIGUSR1, jumping_handler);
    on_each_stack(catcher);
}

FUNCTION void jump_out_of_nested(void)
{
    on_signal(SIGUSR1, outer_handler);
    on_signal(SIGUSR2, jumping_handler);
    on_each_stack(catcher);
}

static char *page;

FUNCTION void unprotect(int number)
{
    (void)number;
    handled();
    REQUIRE(mprotect(page, 1, PROT_READ | PROT_WRITE) == 0);
}

/* It faults in the middle of a block, and the store then runs again. */
void touch(char *byte);
__asm__(ASM_FUNCTION(touch, ".fill 9, 1, 0x90; movb $1, (%rdi); .fill 9, 1, 0x90; ret"));

FUNCTION void resumed_fault(void)
{
    on_signal(SIGSEGV, unprotect);
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 10; i++) {
        REQUIRE(mprotect(page, 1, PROT_NONE) == 0);
        touch(page);
    }
}

/* Valgrind would by default keep the sum out of the register that a handler sees. */
void add_and_store(char *byte, long value);
__asm__(ASM_FUNCTION(add_and_store, "add $3, %rsi; mov %sil, (%rdi); xor %esi, %esi; ret"));

/* A short loop is unrolled, and its first instruction must still be the one that is resumed. */
void fill_pages(char *start, long count);
__asm__(ASM_FUNCTION(
    fill_pages, "jmp 1f; 1: incb (%rdi); incb 1(%rdi); add $4096, %rdi; dec %rsi; jnz 1b; ret"));

FUNCTION void resumed_loop(void)
{
    enum {
        PAGES = 9
    };

    on_signal(SIGSEGV, unprotect);
    for (long locked = 0; locked < PAGES; locked++) {
        char *start =
            mmap(NULL, PAGES * 4096L, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        page = start + locked * 4096;
        REQUIRE(mprotect(page, 1, PROT_NONE) == 0);
        fill_pages(start, PAGES);
        for (long i = 0; i < PAGES; i++)
            printf("%d", start[i * 4096]);
    }
}

FUNCTION void resumed_registers(void)
{
    on_signal(SIGSEGV, unprotect);
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    add_and_store(page, 5);
    printf("%d\n", *page);
}

/* Returns (dividend + 2) / divisor + 1. VEX would put off the first change to each register. */
long add_and_divide(long dividend, long divisor);
__asm__(ASM_FUNCTION(add_and_divide, "lea 2(%rdi), %rax; mov $1, %edi; xor %edx, %edx; div %rsi;"
                                     "add %rdi, %rax; xor %edi, %edi; ret"));

static void mend_divisor(int number, siginfo_t *info, void *context)
{
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RSI] = info->si_signo == number ? 7 : 0;
}

FUNCTION void resumed_division(void)
{
    REQUIRE(sigaction(SIGFPE,
                      &(struct sigaction){.sa_sigaction = mend_divisor, .sa_flags = SA_SIGINFO},
                      NULL) == 0);
    printf("%ld\n", add_and_divide(40, 0));
}

static volatile sig_atomic_t ticks;

FUNCTION void tick(int number)
{
    (void)number;
    handled();
    ticks++;
}

/* Signals arrive wherever they happen to. Prints how often each function ran. */
FUNCTION void timer(void)
{
    struct itimerval every = {{0, 2000}, {0, 2000}};
    struct itimerval never = {{0, 0}, {0, 0}};
    long rounds = 0;

    on_signal(SIGALRM, tick);
    REQUIRE(setitimer(ITIMER_REAL, &every, NULL) == 0);
    for (; ticks < 20; rounds++)
        payload();
    REQUIRE(setitimer(ITIMER_REAL, &never, NULL) == 0 && signal(SIGALRM, SIG_IGN) != SIG_ERR);
    printf("%ld %d\n", rounds, ticks);
}

static void instrument(int number)
{
    if (number == SIGUSR1)
        CALLGRIND_START_INSTRUMENTATION;
    else
        CALLGRIND_STOP_INSTRUMENTATION;
}

static void toggle(int number)
{
    (void)number;
    CALLGRIND_TOGGLE_COLLECT;
}

static void hook(int number)
{
    (number == SIGUSR1 ? algprof_before : algprof_after)("Alg", "execute");
}

FUNCTION void switched(void)
{
    handled();
    REQUIRE(raise(SIGUSR1) == 0);
    payload();
    REQUIRE(raise(SIGUSR2) == 0);
    handled();
    NO_TAIL_CALL;
}

static void switch_with(void (*switcher)(int))
{
    on_signal(SIGUSR1, switcher);
    on_signal(SIGUSR2, switcher);
    on_each_stack(switched);
}

static void instrument_in_handler(void)
{
    switch_with(instrument);
}

static void toggle_in_handler(void)
{
    switch_with(toggle);
}

static void hooks_in_handler(void)
{
    switch_with(hook);
}

FUNCTION void dumping_handler(int number)
{
    (void)number;
    handled();
    CALLGRIND_DUMP_STATS;
}

FUNCTION void dump_in_handler(void)
{
    on_signal(SIGUSR1, dumping_handler);
    on_each_stack(interrupted);
}

SCENARIO_MAIN(SCENARIO(alternate_stacks), SCENARIO(nested), SCENARIO(jump_out),
              SCENARIO(jump_out_of_nested), SCENARIO(resumed_fault), SCENARIO(resumed_loop),
              SCENARIO(resumed_division), SCENARIO(resumed_registers), SCENARIO(timer),
              SCENARIO(instrument_in_handler), SCENARIO(toggle_in_handler),
              SCENARIO(hooks_in_handler), SCENARIO(dump_in_handler))
