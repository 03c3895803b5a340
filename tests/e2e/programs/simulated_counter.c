/* SPDX-License-Identifier: MIT */
/*
 * When preloaded, stands in for the kernel's instruction counter, which rises by 1,000 from one
 * reading to the next. Its page names a register that no processor has, so rdpmc faults, and the
 * handler answers. The job's fourth algprof_after() in a thread brings what COUNTER asks for:
 *
 *     stopped   the counter is off the processor from then on
 *     resumed   it was off for a while, and is back
 *     refused   (at once) no thread but the first gets a counter
 */
#include <algprof.h>
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static _Thread_local struct perf_event_mmap_page *page;
static _Thread_local long readings;
static _Thread_local int afters;

static bool is_asked(const char *what)
{
    const char *asked = getenv("COUNTER");
    return asked && strcmp(asked, what) == 0;
}

static void answer_rdpmc(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

    (void)info;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    if (memcmp((const void *)registers[REG_RIP], "\x0f\x33", 2) != 0) {
        signal(number, SIG_DFL);
        return;
    }
    registers[REG_RAX] = 1000 * ++readings;
    registers[REG_RDX] = 0;
    registers[REG_RIP] += 2;
}

/* A fault must not be blocked. */
int pthread_sigmask(int how, const sigset_t *newmask, sigset_t *oldmask)
{
    sigset_t allowed;

    if (newmask) {
        allowed = *newmask;
        sigdelset(&allowed, SIGSEGV);
    }
    return sigprocmask(how, newmask ? &allowed : NULL, oldmask);
}

static int open_counter(void)
{
    if (is_asked("refused") && gettid() != getpid()) {
        errno = EMFILE;
        return -1;
    }
    int fd = memfd_create("counter", MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, getpagesize()) != 0)
        abort();
    page = mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    *page = (struct perf_event_mmap_page){
        .index = 0x1000, .cap_user_rdpmc = 1, .pmc_width = 48, .time_enabled = 7};
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer_rdpmc, .sa_flags = SA_SIGINFO},
              NULL);
    return fd;
}

long syscall(long sysno, ...)
{
    void *words[6];
    va_list arguments;

    va_start(arguments, sysno);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, void *);
    va_end(arguments);
    if (sysno == SYS_perf_event_open &&
        ((struct perf_event_attr *)words[0])->type == PERF_TYPE_HARDWARE)
        return open_counter();
    return NEXT(syscall)(sysno, words[0], words[1], words[2], words[3], words[4], words[5]);
}

void algprof_after(const char *component, const char *hook)
{
    if (page && ++afters == 4) {
        page->time_enabled += 1000000;
        page->time_running += is_asked("resumed") ? 900000 : 1000000;
        page->index = is_asked("stopped") ? 0 : page->index;
    }
    NEXT(algprof_after)(component, hook);
}
