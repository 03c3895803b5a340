/* SPDX-License-Identifier: MIT */
/* Jobs that would notice if fast-forward went wrong. They print what they see. */
#include <algprof/requests.h>
#include <cpuid.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

#include "../work.h"

#define PAGE 4096
#define SYSCALL_USER_DISPATCH 59

LEAF(counted, 20000)
LEAF(uncounted, 200000000)

FUNCTION void window(void)
{
    ALGPROF_START;
    counted();
    ALGPROF_STOP;
}

static void *map(int protection, int flags, int fd)
{
    void *memory = mmap(NULL, PAGE, protection, flags | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

    REQUIRE(memory != MAP_FAILED);
    return memory;
}

/* The processor. */

FUNCTION void describe_processor(void)
{
    static _Alignas(64) unsigned char area[1 << 14];
    static const unsigned leaves[] = {0, 1, 7, 0xd, 0x80000001};
    unsigned words[4];
    size_t written = sizeof area;

    for (size_t i = 0; i < COUNT(leaves); i++) {
        __cpuid_count(leaves[i], 0, words[0], words[1], words[2], words[3]);
        printf("%x %x %x %x\n", words[0], words[1], words[2], words[3]);
    }
    __asm__ volatile("xgetbv" : "=a"(words[0]), "=d"(words[1]) : "c"(0));
    memset(area, 0x5a, sizeof area);
    __asm__ volatile("xsave64 (%0)" : : "r"(area), "a"(-1), "d"(-1) : "memory");
    while (area[written - 1] == 0x5a)
        written--;
    printf("%x %x, and xsave writes %zu bytes\n", words[0], words[1], written);
}

/* The bytes of cpuid inside another instruction, and as data that a function jumps over. */
unsigned within_an_instruction(void);
unsigned beside_data(void);
__asm__(ASM_FUNCTION(within_an_instruction,
                     ".cfi_startproc; mov $0xa20fa20f, %eax; ret; "
                     ".cfi_endproc") ".balign 4096\n" ASM_FUNCTION(beside_data,
                                                                   ".cfi_startproc; jmp 2f; 1: "
                                                                   ".byte 0x0f, 0xa2, 0x0f, 0xa2\n"
                                                                   "2: mov 1b(%rip), %eax; ret; "
                                                                   ".cfi_endproc") ".balign 4096");

static void processor(void)
{
    describe_processor();
    ALGPROF_START;
    describe_processor();
    ALGPROF_STOP;
    printf("%x %x\n", within_an_instruction(), beside_data());
}

/* Each way of making code: push %rbx; mov $LEAF, %eax; xor %ecx, %ecx; cpuid; mov %ebx, %eax... */
static void generated_code(void)
{
    unsigned char code[] = {0x53, 0xb8, 0, 0, 0, 0, 0x31, 0xc9, 0x0f, 0xa2, 0x89, 0xd8, 0x5b, 0xc3};
    int fd = memfd_create("code", 0);

    REQUIRE(fd >= 0 && ftruncate(fd, PAGE) == 0);
    void *always_writable = map(PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE, -1);
    void *flipped = map(PROT_READ, MAP_PRIVATE, -1);
    void *written_view = map(PROT_READ | PROT_WRITE, MAP_SHARED, fd);
    void *run_view = map(PROT_READ | PROT_EXEC, MAP_SHARED, fd);
    for (int version = 0; version < 3; version++) {
        code[2] = version == 2 ? 7 : 0;
        code[8] = version == 0 ? 0x31 : 0x0f; /* at first, xor %ebx, %ebx */
        code[9] = version == 0 ? 0xdb : 0xa2;
        REQUIRE(mprotect(flipped, PAGE, PROT_READ | PROT_WRITE) == 0);
        memcpy(flipped, code, sizeof code);
        REQUIRE(mprotect(flipped, PAGE, PROT_READ | PROT_EXEC) == 0);
        memcpy(always_writable, code, sizeof code);
        memcpy(written_view, code, sizeof code);
        VALGRIND_DISCARD_TRANSLATIONS(run_view, PAGE);
        printf("%x %x %x\n", ((unsigned (*)(void))always_writable)(),
               ((unsigned (*)(void))flipped)(), ((unsigned (*)(void))run_view)());
        window();
    }
}

/* The job's own code. */

static unsigned checksum(const volatile unsigned char *bytes)
{
    unsigned sum = 0;

    for (size_t i = 0; i < 256; i++)
        sum = sum * 31 + bytes[i];
    return sum;
}

static void read_by_kernel(void)
{
    unsigned char copy[256];
    int ends[2];

    window();
    REQUIRE(pipe(ends) == 0 && write(ends[1], (void *)window, sizeof copy) == sizeof copy);
    REQUIRE(read(ends[0], copy, sizeof copy) == sizeof copy);
    printf("%x\n", checksum(copy));
    window();
}

static void read_by_job(void)
{
    window();
    printf("%x\n", checksum((void *)window));
    window();
}

static void read_in_a_window(void)
{
    window();
    ALGPROF_START;
    unsigned sum = checksum((void *)window);
    ALGPROF_STOP;
    printf("%x\n", sum);
    window();
}

static void read_by_child(void)
{
    int status;

    window();
    if (fork() == 0)
        exit(printf("%x\n", checksum((void *)window)) < 0);
    REQUIRE(wait(&status) > 0 && status == 0);
    window();
}

static void read_through_proc(void)
{
    unsigned char copy[256];

    window();
    int fd = open("/proc/self/mem", O_RDONLY);
    REQUIRE(pread(fd, copy, sizeof copy, (off_t)window) == sizeof copy);
    printf("%x\n", checksum(copy));
    window();
}

/* Nothing else runs in the 64 KiB around it. */
void never_run(void);
__asm__(".balign 65536\n" ASM_FUNCTION(never_run, "ret") ".balign 65536");

static void read_permissions(void)
{
    char line[PAGE];
    char *rest = line;
    FILE *maps = fopen("/proc/self/maps", "r");

    window();
    do
        REQUIRE(maps && fgets(line, sizeof line, maps));
    while (strtoul(strchr(line, '-') + 1, &rest, 16) <= (size_t)never_run);
    printf("%.5s\n", rest);
    REQUIRE(fclose(maps) == 0);
    window();
}

const char *beside_a_path(void);
__asm__(ASM_FUNCTION(beside_a_path, "lea 1f(%rip), %rax; ret; 1: .asciz \"/\""));

static void path_beside_code(void)
{
    printf("%d\n", access(beside_a_path(), F_OK));
}

/* As jobs do that want their code on huge pages. */
static void move_own_code(void)
{
    char *page = (char *)counted - (size_t)counted % PAGE;
    void *copy = map(PROT_READ | PROT_WRITE, MAP_PRIVATE, -1);

    counted();
    memcpy(copy, page, PAGE);
    REQUIRE(mprotect(copy, PAGE, PROT_READ | PROT_EXEC) == 0);
    REQUIRE(mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, page) == page);
    counted();
    puts("moved");
}

static void discard_own_code(void)
{
    window();
    REQUIRE(madvise((char *)window - (size_t)window % PAGE, PAGE, MADV_DONTNEED) == 0);
    window();
    puts("discarded");
}

int rewritten(void);
__asm__(ASM_FUNCTION(rewritten, ".cfi_startproc; mov $1, %eax; ret; .cfi_endproc"));

static void rewrite_own_code(void)
{
    unsigned char *code = (void *)rewritten;
    void *page = code - (size_t)code % PAGE;

    window();
    printf("%d\n", rewritten());
    REQUIRE(mprotect(page, 2L * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    code[1] = 2;
    VALGRIND_DISCARD_TRANSLATIONS(code, 8);
    REQUIRE(mprotect(page, 2L * PAGE, PROT_READ | PROT_EXEC) == 0);
    printf("%d\n", rewritten());
    window();
}

/* Floating point. */

static void use_the_x87(int number)
{
    volatile long double used = number;

    if (used * 3 != 3 * number)
        _exit(99);
}

static void show_modes(void)
{
    volatile double tiny = 1e-308;
    volatile double result = tiny / 1000;
    unsigned short control;

    __asm__ volatile("fnstcw %0" : "=m"(control));
    printf("%x %x %d\n", _mm_getcsr() & ~_MM_EXCEPT_MASK, control, result == 0);
}

/* So many system calls that the thread would otherwise linger in translated code. */
static void precise_floats(void)
{
    long double sum = 0;

    REQUIRE(signal(SIGUSR1, use_the_x87) != SIG_ERR);
    for (int i = 1; i <= 40000; i++) {
        long number = i % 100 == 0 ? SYS_kill : SYS_getppid;
        sum += 1.0L / i;
        __asm__ volatile("syscall" : "+a"(number), "+t"(sum) : "D"(0), "S"(0) : "rcx", "r11");
        if (i % 10000 == 0) {
            number = SYS_kill;
            __asm__ volatile("syscall"
                             : "+a"(number), "+t"(sum)
                             : "D"(getpid()), "S"(SIGUSR1)
                             : "rcx", "r11");
            window();
        }
    }
    printf("%La\n", sum);
}

static void float_modes(void)
{
    volatile double zero = 0;

    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    REQUIRE(fesetround(FE_DOWNWARD) == 0 && feraiseexcept(FE_OVERFLOW) == 0);
    zero = 1 / zero;
    window();
    show_modes();
    printf("%x\n", fetestexcept(FE_OVERFLOW | FE_DIVBYZERO));

    ALGPROF_START;
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
    REQUIRE(fesetround(FE_UPWARD) == 0 && feclearexcept(FE_ALL_EXCEPT) == 0);
    ALGPROF_STOP;
    printf("%x\n", fetestexcept(FE_OVERFLOW | FE_DIVBYZERO));
    show_modes();
}

/* Signals and processes. */

static char *volatile locked_page;

static void report_signal(int number, siginfo_t *info, void *context)
{
    const unsigned char *ip = (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];

    if (number == SIGSEGV)
        REQUIRE(info->si_addr == locked_page && mprotect(locked_page, PAGE, PROT_WRITE) == 0);
    printf("signal %d%s\n", number, number == SIGTRAP && ip[-1] == 0xcc ? " after int3" : "");
    window();
}

static void own_traps(void)
{
    struct sigaction action = {.sa_sigaction = report_signal, .sa_flags = SA_SIGINFO};
    sigset_t system;

    REQUIRE(sigaction(SIGTRAP, &action, NULL) == 0 && sigaction(SIGSYS, &action, NULL) == 0 &&
            sigaction(SIGSEGV, &action, NULL) == 0);
    __asm__ volatile("int3");
    locked_page = map(PROT_NONE, MAP_PRIVATE, -1);
    *(volatile char *)locked_page = 1;
    REQUIRE(raise(SIGSYS) == 0 && kill(getpid(), SIGSYS) == 0);

    sigemptyset(&system);
    sigaddset(&system, SIGSYS);
    REQUIRE(sigprocmask(SIG_BLOCK, &system, NULL) == 0 && raise(SIGSYS) == 0);
    puts("blocked");
    REQUIRE(sigprocmask(SIG_UNBLOCK, &system, NULL) == 0 && signal(SIGSYS, SIG_IGN) != SIG_ERR);
    REQUIRE(raise(SIGSYS) == 0 && puts("ignored") >= 0 && fflush(stdout) == 0);
    execl("/bin/sh", "sh", "-c", "kill -SYS $$; echo still ignored", NULL);
}

/* Two sleeps, the second with a mask of its own. Neither is ended by the signals. */
static void ignored_sigsys(void)
{
    const struct timespec nap = {.tv_nsec = 200000000};
    sigset_t none;
    pid_t parent = getpid();

    REQUIRE(sigemptyset(&none) == 0 && signal(SIGSYS, SIG_IGN) != SIG_ERR);
    pid_t child = fork();
    while (child == 0)
        REQUIRE(kill(parent, SIGSYS) == 0 && usleep(20000) == 0);
    printf("%d\n", nanosleep(&nap, NULL));
    printf("%d\n", ppoll(NULL, 0, &nap, &none));
    REQUIRE(kill(child, SIGKILL) == 0);
    window();
}

static void on_overflow(int number)
{
    window();
    _exit(printf("signal %d\n", number) < 0 || fflush(stdout) != 0);
}

FUNCTION int descend(int depth)
{
    volatile char frame[PAGE];

    frame[0] = (char)depth;
    return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

static void stack_overflow(void)
{
    static char stack[1 << 16];
    struct sigaction action = {.sa_handler = on_overflow, .sa_flags = SA_ONSTACK};

    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0 &&
            sigaction(SIGSEGV, &action, NULL) == 0);
    descend(0);
}

/* As old static programs ask for the time. */
static void vsyscall_page(void)
{
    window();
    printf("%d\n", ((time_t(*)(time_t *))0xffffffffff600400)(NULL) > 0);
    window();
}

static void children(void)
{
    char *words[] = {"sh", "-c", "exit 7", NULL};
    int status;
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

    if (child == 0)
        _exit(5);
    REQUIRE(waitpid(child, &status, 0) == child);
    printf("%x\n", status);
    window();
    REQUIRE(posix_spawn(&child, "/bin/sh", NULL, NULL, words, environ) == 0);
    REQUIRE(waitpid(child, &status, 0) == child);
    printf("%x\n", status);
    printf("%d\n", posix_spawn(&child, "/no/such/program", NULL, NULL, words, environ));
    printf("%d\n", posix_spawn(&child, "/dev/null", NULL, NULL, words, environ));
    window();
}

/* Threads. */

static atomic_int stage;

static void wait_for(int wanted)
{
    while (stage != wanted)
        continue;
}

static void *spin_and_count(void *unused)
{
    for (int round = 0; round < 200; round++) {
        stage = 1;
        wait_for(2);
        counted();
        stage = 3;
        wait_for(4);
    }
    stage = 1;
    wait_for(-1);
    return unused;
}

/* The other thread never makes a system call, and is still spinning when the job exits. */
static void spinning_thread(void)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, spin_and_count, NULL) == 0);
    for (int round = 0; round < 200; round++) {
        wait_for(1);
        ALGPROF_START;
        stage = 2;
        wait_for(3);
        ALGPROF_STOP;
        stage = 4;
    }
    wait_for(1);
}

static void *work_outside(void *unused)
{
    wait_for(1);
    uncounted();
    stage = 2;
    return unused;
}

static void beside_a_window(void)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, work_outside, NULL) == 0);
    ALGPROF_START;
    stage = 1;
    wait_for(2);
    ALGPROF_STOP;
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static void *protect_code(void *unused)
{
    for (; stage == 0; sched_yield())
        REQUIRE(mprotect((char *)window - (size_t)window % PAGE, PAGE, PROT_READ | PROT_EXEC) == 0);
    return unused;
}

static void protected_meanwhile(void)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, protect_code, NULL) == 0);
    for (int i = 0; i < 100; i++, sched_yield())
        window();
    stage = 1;
    REQUIRE(pthread_join(thread, NULL) == 0 && puts("done") >= 0);
}

static void stop_spinning(int number)
{
    stage = number;
}

static void spin_until_signalled(void)
{
    REQUIRE(signal(SIGUSR1, stop_spinning) != SIG_ERR && printf("%d\n", getpid()) > 0 &&
            fflush(stdout) == 0);
    wait_for(SIGUSR1);
    counted();
}

/* Libraries and kernels. */

static void run_plugin(void *library)
{
    void (*work)(void) = (void (*)(void))dlsym(library, "plugin_run");

    ALGPROF_START;
    work();
    ALGPROF_STOP;
}

static void later_library(void)
{
    window();
    run_plugin(dlopen("./plugin.so", RTLD_LAZY));
}

/* The limit leaves room for a dump, but not for a copy of the library. */
static void deleted_library(void)
{
    void *library = dlopen("./plugin.so", RTLD_NOW);

    REQUIRE(library && unlink("plugin.so") == 0);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){2L * PAGE, 2L * PAGE}) == 0);
    run_plugin(library);
}

static void files_in_and_out_of_windows(void)
{
    char bytes[100] = {0};
    int fd = open("data", O_RDWR | O_CREAT | O_TRUNC, 0600);

    for (int i = 1; i < 100; i++) {
        if (i % 3 == 0)
            ALGPROF_START;
        REQUIRE(write(fd, bytes, i) == i && pread(fd, bytes, i, 0) == i);
        ALGPROF_STOP;
    }
}

/* Runs the command in $JOB as a kernel before 5.11 would. */
static void old_kernel(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_prctl, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYSCALL_USER_DISPATCH, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EINVAL),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};

    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                  &(struct sock_fprog){COUNT(filter), filter}) == 0);
    execl("/bin/sh", "sh", "-c", getenv("JOB"), NULL);
}

static void own_dispatch(void)
{
    window();
    (void)prctl(SYSCALL_USER_DISPATCH, 0, 0, 0, 0);
    window();
}

static void executable_data(void)
{
    window();
    REQUIRE(personality(READ_IMPLIES_EXEC) >= 0);
    window();
}

SCENARIO_MAIN(SCENARIO(path_beside_code), SCENARIO(read_through_proc), SCENARIO(read_permissions),
              SCENARIO(move_own_code), SCENARIO(discard_own_code), SCENARIO(executable_data),
              SCENARIO(processor), SCENARIO(generated_code), SCENARIO(read_by_kernel),
              SCENARIO(read_by_job), SCENARIO(read_in_a_window), SCENARIO(read_by_child),
              SCENARIO(rewrite_own_code), SCENARIO(precise_floats), SCENARIO(float_modes),
              SCENARIO(own_traps), SCENARIO(children), SCENARIO(spinning_thread),
              SCENARIO(beside_a_window), SCENARIO(spin_until_signalled), SCENARIO(deleted_library),
              SCENARIO(later_library), SCENARIO(files_in_and_out_of_windows),
              SCENARIO(protected_meanwhile), SCENARIO(ignored_sigsys), SCENARIO(stack_overflow),
              SCENARIO(vsyscall_page), SCENARIO(old_kernel), SCENARIO(own_dispatch))
